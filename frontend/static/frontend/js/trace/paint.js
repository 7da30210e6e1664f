// Draws the timeline on canvases, whose cost follows the pixels and not the number of events.
import { colour } from "../tokens.js";
import { count, onClock } from "./format.js";

export const ROW = 16;
export const PAD = 8;
const TOKENS = ["text", "quiet", "line", "panel", "pass", "warn", "fail", "match", "on-accent"];
const KINDS = ["message", "model_call", "tool_call", "span", "world", "notification", "error"];
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400];

export function readPalette() {
  const names = [...TOKENS, ...KINDS.map((kind) => `kind-${kind}`)];
  return Object.fromEntries(names.map((name) => [name, colour(name)]));
}

/** A cleared context in CSS pixels. */
export function prepare(canvas, width, height) {
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, { font: `11px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
}

export const scale = (from, to, width) => (time) => PAD + ((time - from) / (to - from)) * (width - 2 * PAD);

export function ticksOf({ from, to, width, layout, outline }) {
  const least = ((to - from) * 100) / width;
  const power = 10 ** Math.floor(Math.log10(least));
  const decimal = [1, 2, 5, 10].map((times) => times * power).find((step) => step >= least);
  const isSteps = layout.clock === "steps";
  const step = isSteps ? Math.max(decimal, 1) : (least >= 1 && TIME_STEPS.find((each) => each >= least)) || decimal;
  const ticks = [];
  for (let number = Math.ceil(from / step); number * step <= to && ticks.length < 100; number++) {
    const time = number * step;
    if (!isSteps) ticks.push([time, onClock(time, step)]);
    else if (time >= 1 && time <= outline.length) ticks.push([time - 0.5, count(outline.seq[time - 1])]);
  }
  return ticks;
}

export function paintAxis(pen, scene, ticks) {
  Object.assign(pen, { fillStyle: scene.palette.quiet, textAlign: "center" });
  for (const [time, label] of ticks) {
    const half = pen.measureText(label).width / 2;
    pen.fillText(label, Math.min(Math.max(scene.x(time), half), scene.width - half), ROW / 2);
  }
}

/** Paint the grid, the lanes and the tokens. Returns where the actors' lanes end. */
export function paintLanes(pen, scene, ticks, height) {
  const { layout, palette, x, width } = scene;
  pen.fillStyle = palette.line;
  for (const [time] of ticks) pen.fillRect(Math.round(x(time)), 0, 1, height);
  let top = 0;
  for (const lane of layout.lanes) {
    pen.fillStyle = palette.line;
    pen.fillRect(0, top, width, 1);
    for (const row of lane.rows) {
      paintRow(pen, scene, row, top + 2.5, ROW - 4);
      paintMarks(pen, scene, row, top + 2.5, ROW - 4);
      top += ROW;
    }
  }
  const below = top + (layout.oracle.length + Boolean(layout.credit.size)) * ROW;
  if (below < height) paintTokens(pen, scene, below);
  return top;
}

function paintRow(pen, { outline, layout, palette, x, width }, row, top, height) {
  let painted = null;
  for (const index of row) {
    const [left, right, waited] = [x(layout.start[index]), x(layout.end[index]), x(layout.start[index] - layout.wait[index])];
    if (right < 0 || waited > width || (right - waited < 1 && Math.round(left) === painted)) continue;
    painted = Math.round(left);
    pen.strokeStyle = pen.fillStyle = palette[outline.error[index] ? "fail" : `kind-${outline.kind[index]}`];
    if (height < 8) {
      pen.fillRect(left, top, Math.max(right - left, 1), height);
    } else if (left === right) {
      pen.beginPath();
      pen.arc(left, top + height / 2, 3.5, 0, 2 * Math.PI);
      layout.isTimed(index) ? pen.fill() : pen.stroke();
    } else {
      const [from, to] = [Math.max(left, -2), Math.min(right, width + 2)];
      if (left - waited > 1) paintWait(pen, Math.max(waited, 0), Math.min(left, width), top, height);
      pen.fillRect(from, top, Math.max(to - from - 1, 2), height);
      if (to - from > 48) paintLabel(pen, palette, outline.name[index], Math.max(from, 0), to, top + height / 2);
    }
  }
}

function paintWait(pen, from, to, top, height) {
  for (let at = from; at < to; at += 5) pen.fillRect(at, top + height / 2 - 1, Math.min(3, to - at), 2);
  pen.fillRect(from, top + 2, 1, height - 4);
}

function paintLabel(pen, palette, text, from, to, middle) {
  pen.save();
  pen.beginPath();
  pen.rect(from, middle - ROW / 2, to - from - 3, ROW);
  pen.clip();
  pen.fillStyle = palette["on-accent"];
  pen.fillText(text, from + 4, middle);
  pen.restore();
}

/** Paint a row's marks over the bars, so that no neighbour hides one. Each mark has a sign of its own. */
function paintMarks(pen, { outline, layout, palette, x, width, marks, selected }, row, top, height) {
  const [painted, middle] = [{}, top + height / 2];
  const badge = (sign, tone, at) => {
    if (Math.abs(at - painted[sign]) < 5) return;
    painted[sign] = at;
    pen.beginPath();
    pen.arc(at, middle, 6, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: palette.panel, fillStyle: palette[tone], lineWidth: 2 });
    pen.stroke();
    pen.fill();
    pen.fillStyle = palette.panel;
    pen.fillText(sign, at, middle + 0.5);
  };
  pen.save();
  Object.assign(pen, { textAlign: "center", font: pen.font.replace("11px", "9px") });
  for (const index of row) {
    const seq = outline.seq[index];
    const [left, right] = [Math.max(x(layout.start[index]), -9), Math.min(x(layout.end[index]), width + 9)];
    if (right < 0 || left > width) continue;
    const reach = left === right ? 5.5 : 1;
    const outlined = [left - reach, top - 1, Math.max(right - left - 1, 0) + 2 * reach, height + 2];
    if (marks.found.has(seq) && !(Math.abs(left - painted.found) < 1)) {
      painted.found = left;
      Object.assign(pen, { strokeStyle: palette.match, lineWidth: 3 }).strokeRect(...outlined);
    }
    if (seq === selected) Object.assign(pen, { strokeStyle: palette.text, lineWidth: 2 }).strokeRect(...outlined);
    let at = right - left > 16 ? right - 8 : (left + right) / 2;
    if (outline.error[index]) badge("✕", "fail", (at -= 13) + 13);
    if (marks.cited.has(seq)) badge("◆", "text", (at -= 13) + 13);
    if (marks.noted.has(seq)) badge("✎", "text", at);
  }
  pen.restore();
}

function paintTokens(pen, { outline, layout, palette, x, width }, top) {
  const { sums } = outline.running.tokens;
  const level = (sum) => top + ROW - (sum / sums.at(-1)) * (ROW - 2);
  let [at, before] = [-1, 0];
  pen.beginPath();
  pen.moveTo(at, top + ROW);
  for (let index = 0; index < outline.length; index++) {
    const next = Math.min(x(layout.end[index]), width);
    if (sums[index] !== before && next > at + 0.5) {
      pen.lineTo(at, level(before));
      pen.lineTo((at = next), level(before));
    }
    before = sums[index];
  }
  for (const point of [[at, level(before)], [width, level(before)], [width, top + ROW]]) pen.lineTo(...point);
  Object.assign(pen, { fillStyle: palette.quiet, globalAlpha: 0.4 }).fill();
  Object.assign(pen, { fillStyle: palette.line, globalAlpha: 1 }).fillRect(0, top, width, 1);
}

/** Paint the minimap: all of the rollout, one thin line a lane. */
export function paintMap(pen, scene, height) {
  const { layout, outline, palette, width } = scene;
  const whole = { ...scene, x: scale(0, layout.extent, width) };
  const pitch = (height - 4) / Math.max(layout.lanes.length, 3);
  layout.lanes.forEach((lane, number) => {
    for (const row of lane.rows) paintRow(pen, whole, row, 2 + number * pitch, Math.max(pitch - 1, 1));
  });
  pen.fillStyle = palette.fail;
  for (const row of layout.lanes.flatMap((lane) => lane.rows)) {
    for (const index of row) if (outline.error[index]) pen.fillRect(whole.x(layout.start[index]), 0, 2, height);
  }
}
