// The advantage lane: what each of the agent's turns would be trained towards, or was.
import { ROW } from "./paint.js";

/** The turns' rewards and advantages, by the event that opens each. The page's head holds them. */
export function creditByEvent() {
  const turns = JSON.parse(document.getElementById("credit")?.textContent ?? "[]");
  return new Map(turns.map((turn) => [turn.event, turn]));
}

const signed = (value) => (Math.abs(value) < 0.005 ? "0" : `${value > 0 ? "+" : "−"}${Math.abs(value).toFixed(2)}`);

export const describeCredit = ({ advantage, reward }) =>
  `advantage ${signed(advantage)}${reward === null ? "" : `, its own reward ${Number(reward.toPrecision(3))}`}`;

export function paintCredit(pen, { outline, layout, palette, x, width }, top) {
  pen.fillStyle = palette.line;
  pen.fillRect(0, top, width, 1);
  let labelled = -Infinity;
  for (const [seq, { advantage }] of layout.credit) {
    const index = outline.indexOf(seq);
    if (index < 0) continue;
    const [left, right] = [Math.max(x(layout.start[index]), 0), Math.min(x(layout.end[index]), width)];
    if (right < left) continue;
    const label = signed(advantage);
    pen.fillStyle = palette[label === "0" ? "quiet" : advantage > 0 ? "pass" : "fail"];
    pen.globalAlpha = 0.2;
    pen.fillRect(left, top + 2.5, Math.max(right - left - 1, 3), ROW - 4);
    pen.globalAlpha = 1;
    if (left < labelled) continue;
    pen.fillText(label, left + 4, top + ROW / 2 + 1);
    labelled = left + 8 + pen.measureText(label).width;
  }
}
