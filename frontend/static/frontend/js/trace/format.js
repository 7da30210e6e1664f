// Figures in the forms of evalhub/display.py, for those that the browser works out.
const whole = new Intl.NumberFormat("en");
const cents = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const small = new Intl.NumberFormat("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 2 });

export const count = (number) => whole.format(number);
export const dollars = (amount) => (amount ? `$${(amount < 0.1 ? small : cents).format(amount)}` : "$0");

export function seconds(duration) {
  if (duration < 0.001) return "<1 ms";
  if (duration < 0.9995) return `${Math.round(duration * 1000)} ms`;
  return duration < 59.95 ? `${duration.toFixed(1)} s` : onClock(Math.round(duration), 1);
}

/** A time on an axis whose ticks are `step` seconds apart. */
export function onClock(time, step) {
  const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  const exact = Number(time.toFixed(digits));
  const parts = [[Math.floor(exact / 3600), "h"], [Math.floor(exact / 60) % 60, "min"], [Number((exact % 60).toFixed(digits)), "s"]];
  return parts.filter(([number]) => number).map((part) => part.join(" ")).join(" ") || "0 s";
}

/** A running total, which is only a lower bound once a call's figure is unknown. */
export const total = (sum, isWhole, format) => (isWhole ? format(sum) : sum ? `≥ ${format(sum)}` : "–");
