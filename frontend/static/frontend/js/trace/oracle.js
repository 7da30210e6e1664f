// The oracle's lane: each expected action's window on the simulated clock, with the agent's action in it or outside.
import { ROW } from "./paint.js";

/** A row for each action with a window, and one that the others share. The page's head holds them. */
export function oracleRows() {
  const actions = JSON.parse(document.getElementById("oracle")?.textContent ?? "[]");
  const untimed = actions.filter((action) => !action.window);
  return [...actions.filter((action) => action.window).map((action) => [action]), ...(untimed.length ? [untimed] : [])];
}

/** The latest moment that the oracle's actions name. */
export const lastOf = (rows) => Math.max(0, ...rows.flat().flatMap((action) => [action.time ?? 0, ...(action.window ?? [])]));

export function describe({ name, status, window, reason }) {
  const [first, last] = (window ?? []).map((edge) => (edge === null ? null : Math.max(Number(edge.toFixed(1)), 0)));
  const due = window && (first === null ? `due by ${last} s` : last === null ? `due from ${first} s` : `due from ${first} to ${last} s`);
  return reason || [name, status.replaceAll("_", " "), due].filter(Boolean).join(" · ");
}

export function paintOracle(pen, { layout, palette, x, width }, top) {
  pen.fillStyle = palette.line;
  pen.fillRect(0, top, width, 1);
  layout.oracle.forEach((row, number) => {
    const middle = top + number * ROW + ROW / 2 + 0.5;
    for (const action of row.toSorted((a, b) => (a.tone === "fail") - (b.tone === "fail"))) {
      const tone = palette[action.tone];
      const at = action.time === null ? null : x(action.time);
      pen.save();
      Object.assign(pen, { fillStyle: tone, strokeStyle: tone });
      if (action.window) paintWindow(pen, action, [x(Math.max(action.window[0], 0)), x(action.window[1] ?? layout.extent)], at, middle, width);
      if (at !== null) {
        pen.beginPath();
        pen.arc(at, middle, 6, 0, 2 * Math.PI);
        pen.fill();
        Object.assign(pen, { fillStyle: palette.panel, textAlign: "center", font: pen.font.replace("11px", "9px") });
        pen.fillText(action.sign, at, middle + 0.5);
      }
      pen.restore();
    }
  });
}

function paintWindow(pen, action, [left, right], at, middle, width) {
  pen.strokeRect(left, middle - 5.5, right - left, 11);
  pen.globalAlpha = 0.18;
  pen.fillRect(left, middle - 5.5, right - left, 11);
  pen.globalAlpha = 1;
  const missed = at !== null && (at < left ? [at, left] : at > right ? [right, at] : null);
  if (missed) pen.fillRect(missed[0], middle - 0.5, missed[1] - missed[0], 1);
  const edge = action.status === "too_late" ? action.window[1] : action.window[0];
  const by = action.status.startsWith("too_") ? `${Number(Math.abs(action.time - edge).toFixed(1))} s ${action.status.slice(4)}` : action.status.replaceAll("_", " ");
  const label = `${action.name.split(".").at(-1)}: ${by}`;
  const [from, to] = [Math.min(left, at ?? left), Math.max(right, at ?? right)];
  pen.textAlign = from > width - to ? "right" : "left";
  pen.fillText(label, pen.textAlign === "right" ? from - 10 : to + 10, middle);
}
