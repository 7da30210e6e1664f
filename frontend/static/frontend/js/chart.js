// Score against cost, latency or tokens, for this run and those like it.
import { AXES, errorBar, follow, inert, plot, scoreFormat, spendAxis } from "./plot.js";
import { colour } from "./tokens.js";

const chart = document.getElementById("chart");

function label(point, axis) {
  const text = inert(`${point.id} ${point.short}${point.status === "completed" ? "" : ` (${point.status})`}`);
  return { x: point[axis], y: point.mean, text: point.current ? `<b>${text}</b>` : text, tone: colour(`series-${point.series}`) };
}

function trace(point, axis) {
  const tone = colour(`series-${point.series}`);
  return {
    x: [point[axis]],
    y: [point.mean],
    customdata: [point.current ? "#rollouts" : point.url],
    mode: "markers",
    marker: { color: tone, size: point.current ? 13 : 9, symbol: point.current ? "diamond" : "circle" },
    error_y: errorBar(point, tone),
    hovertemplate: `${inert(point.name)}<br>%{y} over ${inert(point.covers.score ?? `${point.scenarios} scenarios`)}<br>%{x}<extra></extra>`,
  };
}

function draw(all, axis) {
  const points = all.filter((point) => point[axis] !== null);
  const missing = all.filter((point) => point[axis] === null).map((point) => `#${point.id} ${point.model}`);
  let note = "This run, and the latest others with its scenarios and grading. Bars are 95% intervals.";
  if (missing.length) note = `Not drawn, because their ${AXES[axis].noun} not known: ${missing.join(", ")}.`;
  document.getElementById("chart-note").textContent = all.length ? note : "Nothing is scored yet.";
  const lowest = Math.min(0, ...points.map((point) => point.low ?? point.mean));
  const highest = Math.max(1, ...points.map((point) => point.high ?? point.mean));
  plot(
    chart,
    points.map((point) => trace(point, axis)),
    spendAxis(axis, points.map((point) => point[axis])),
    { title: "Score", format: scoreFormat(points.map((point) => point.mean)), range: [lowest - 0.03, highest + 0.03] },
    { points: points.map((point) => label(point, axis)) },
  );
}

document.querySelector("[data-action=chart-table]").addEventListener("click", ({ target }) => {
  target.ariaPressed = chart.closest(".chart").toggleAttribute("data-table");
  dispatchEvent(new Event("resize"));
});
follow(() => document.getElementById("chart-points").dataset.points, (all, axis) => all[0]?.[axis], draw);
