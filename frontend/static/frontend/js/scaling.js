// What more attempts buy: a line for each strategy.
import { AXES, errorBar, inert, plot, scoreFormat, spendAxis } from "./plot.js";
import { colour } from "./tokens.js";

const COLOURS = 7;
const DASHES = ["solid", "dash", "dashdot"];

function draw(id, lines, xOf, xAxis) {
  const format = scoreFormat(lines.flatMap((line) => line.points.map((point) => point.score.mean)));
  const shown = (value) => (value === null ? "?" : format.endsWith("%") ? `${(value * 100).toFixed(1)}` : value.toPrecision(3));
  const traces = lines.map(({ name, points, tone, dash }) => ({
    x: points.map(xOf),
    y: points.map((point) => point.score.mean),
    text: points.map(({ attempts, score }) => `${attempts} attempts, 95% interval ${shown(score.low)} to ${shown(score.high)}`),
    customdata: points.map((point) => `/runs/${point.run}/${name.startsWith("single") ? "" : "strategy/"}`),
    line: { color: tone, dash },
    marker: { size: 7 },
    ...(points.length === 1 && { error_y: errorBar(points[0].score, tone) }),
    hovertemplate: `${inert(name)}<br>%{y} at %{x}<br>%{text}<extra></extra>`,
  }));
  const ends = lines.map(({ name, tone }, n) => ({ x: traces[n].x.at(-1), y: traces[n].y.at(-1), text: inert(name), tone }));
  plot(document.getElementById(id), traces, xAxis(traces.flatMap((trace) => trace.x)), { title: "Score", format }, { ends });
}

export function drawScaling({ lines, ceilings }, axis) {
  const all = [
    ...lines.map((line, n) => ({
      ...line,
      name: line.name + (line.uses_feedback ? " *" : ""),
      tone: colour(`series-${n % COLOURS}`),
      dash: DASHES[Math.floor(n / COLOURS) % DASHES.length],
    })),
    ...ceilings.map((line) => ({ ...line, tone: colour("quiet"), dash: "dot" })),
  ];
  const counts = (values) => ({ title: "Attempts", format: "d", ...(Math.max(...values) <= 16 && { dtick: 1 }) });
  draw("by-attempts", all, (point) => point.attempts, counts);
  const known = all.filter((line) => line.points.every((point) => point.each[axis] !== null));
  const missing = all.filter((line) => !known.includes(line)).map((line) => line.name);
  document.getElementById("by-spend-note").textContent = missing.length ? `Not drawn, because their ${AXES[axis].noun} not known: ${missing.join(", ")}.` : "";
  draw("by-spend", known, (point) => point.each[axis], (values) => spendAxis(axis, values));
}

export function scalingRows({ lines, ceilings }, axis) {
  const cells = ({ attempts, score, each }) => [attempts, ...[score.mean, score.low, score.high, each[axis]].map((value) => value ?? "–")];
  return [...lines, ...ceilings].flatMap((line) => line.points.map((point) => [line.name, ...cells(point)]));
}
