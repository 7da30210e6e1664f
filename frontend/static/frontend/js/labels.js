// Direct labels that do not overprint. Each is {x, y, text, tone}, and comes back as a Plotly annotation.
import { colour } from "./tokens.js";

const [CHARACTER, LINE] = [6.3, 14];

const widthOf = ({ text }) => text.replace(/<\/?b>/g, "").replace(/&#\d+;/g, "x").length * CHARACTER + 4;
const overlap = (a, b) =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) * Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

export const marginFor = (labels) => Math.max(0, ...labels.map(widthOf)) + (labels.length ? 28 : 16);

/** The labels with their places in pixels, and the plotting area. */
function located(element, labels) {
  const { width, height } = element.querySelector(".nsewdrag").getBoundingClientRect();
  const along = ({ type, range: [from, to] }, value) => {
    const at = type === "log" ? Math.log10(value) : value;
    return [at, (at - from) / (to - from)];
  };
  const points = labels.map((label) => {
    const [[x, across], [y, up]] = [along(element.layout.xaxis, label.x), along(element.layout.yaxis, label.y)];
    return { ...label, x, y, left: across * width, top: (1 - up) * height };
  });
  return [points, { left: 0, top: -LINE, right: width + 12, bottom: height }];
}

const annotation = ({ x, y, text }, ax, ay, leader) => ({
  ...{ x, y, text, ax, ay, xanchor: ax < 0 ? "right" : "left", font: { color: colour("text") }, borderpad: 0, bgcolor: colour("panel") },
  ...{ arrowhead: 0, arrowwidth: 1, arrowcolor: leader, standoff: 5 },
});

/** Labels beside their points. Each in turn takes the nearest place that is clear of the edges, the points and the labels before it. */
export function besidePoints(element, labels) {
  const [points, area] = located(element, labels);
  const taken = points.map(({ left, top }) => ({ left: left - 6, right: left + 6, top: top - 6, bottom: top + 6 }));
  const offsets = [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5].flatMap((lines) => [9, -9].map((ax) => [ax, lines * LINE]));
  return points.map((point) => {
    const width = widthOf(point);
    const places = offsets.map(([ax, ay], rank) => {
      const left = point.left + ax - (ax < 0 ? width : 0);
      const box = { left, right: left + width, top: point.top + ay - LINE / 2, bottom: point.top + ay + LINE / 2 };
      const cost = taken.reduce((sum, other) => sum + overlap(box, other), 3 * (width * LINE - overlap(box, area)));
      return { ax, ay, box, cost: cost + rank };
    });
    const [best] = places.sort((a, b) => a.cost - b.cost);
    taken.push(best.box);
    return annotation(point, best.ax, best.ay, best.ay ? point.tone : "rgba(0,0,0,0)");
  });
}

/** Labels in the right margin, in the order of the lines' ends. */
export function atLineEnds(element, labels) {
  const [points, area] = located(element, labels);
  const tops = points.sort((a, b) => a.top - b.top).map((point) => point.top);
  for (let n = 1; n < tops.length; n++) tops[n] = Math.max(tops[n], tops[n - 1] + LINE);
  for (let n = tops.length - 1; n >= 0; n--) tops[n] = Math.min(tops[n], (tops[n + 1] ?? area.bottom + LINE) - LINE);
  return points.map((point, n) => {
    const text = `<span style="color:${point.tone}">●</span> ${point.text}`;
    return annotation({ ...point, text }, area.right - point.left, tops[n] - point.top, colour("line"));
  });
}
