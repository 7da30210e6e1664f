// What every Plotly chart shares.
import { atLineEnds, besidePoints, marginFor } from "./labels.js";
import { colour } from "./tokens.js";

export const AXES = {
  cost: { title: "Cost per rollout (US dollars)", noun: "cost is", format: "$.2~r" },
  latency: { title: "Latency per rollout (seconds)", noun: "latency is", format: ".3~r" },
  tokens: { title: "Tokens per rollout", noun: "tokens are", format: ",.4~r" },
};
const TRACE_DEFAULTS = { mode: "lines+markers", cliponaxis: false };
let loading;

function loadPlotly() {
  loading ??= new Promise((onload, onerror) => {
    const src = document.querySelector("[data-plotly]").dataset.plotly;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return loading;
}

/** Plotly reads tags in its labels, and %{...} in its templates. */
export const inert = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Scores are shares, unless some reward is on a scale of its own. */
export const scoreFormat = (means) => (means.every((mean) => mean >= 0 && mean <= 1) ? ".1~%" : ".4~r");

export function errorBar(score, tone) {
  const arms = { array: [score.high - score.mean], arrayminus: [score.mean - score.low] };
  return { visible: score.low !== null, ...arms, color: tone, thickness: 1.5, width: 3 };
}

/** A log axis, with ticks at 1, 2 and 5, or over a wide span at powers of ten. */
export function logAxis(name, values) {
  const [least, most] = [Math.log10(Math.min(...values)), Math.log10(Math.max(...values))];
  const [steps, stride, tickvals] = [most - least > 1.5 ? [1] : [1, 2, 5], Math.ceil((most - least) / 3.5) || 1, []];
  for (let power = Math.floor(least); power <= most + 1; power += stride) tickvals.push(...steps.map((step) => step * 10 ** power));
  return { title: `${AXES[name].title}, log scale`, format: AXES[name].format, type: "log", ...(most - least > 0.7 && { tickvals }) };
}

/** An axis of cost, latency or tokens. It starts from zero, unless the smaller values would pile up there. */
export function spendAxis(name, values) {
  const [least, most] = [Math.min(...values), Math.max(0, ...values)];
  return least > 0 && most > 30 * least ? logAxis(name, values) : { title: AXES[name].title, format: AXES[name].format, range: [0, most * 1.1 || 1] };
}

/** Draw a chart. Each point's `customdata` is where a click on it leads. With no traces, the chart is hidden. */
export async function plot(element, traces, x, y, { points = [], ends = [] }) {
  element.hidden = !traces.length;
  if (!traces.length) return;
  await loadPlotly();
  const grid = { gridcolor: colour("line"), zerolinecolor: colour("edge"), fixedrange: true, automargin: true };
  const axis = ({ title, format, ...rest }) => ({ ...grid, title: { text: title, standoff: 6 }, tickformat: format, ...rest });
  const right = marginFor(ends);
  const isNarrow = element.clientWidth - right < 250; // a long title, centred under the plot, would be cut off
  const layout = {
    margin: { l: 10, r: right, t: 14, b: 10 },
    showlegend: false,
    hovermode: "closest",
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("quiet"), family: getComputedStyle(element).fontFamily, size: 11 },
    xaxis: axis(isNarrow ? { ...x, title: x.title.replace(", ", ",<br>") } : x),
    yaxis: axis(y),
  };
  await Plotly.react(element, traces.map((trace) => ({ ...TRACE_DEFAULTS, ...trace })), layout, { displayModeBar: false, responsive: true });
  const annotations = [...besidePoints(element, points), ...atLineEnds(element, ends)];
  await Plotly.relayout(element, { annotations, "xaxis.range": [...element.layout.xaxis.range], "yaxis.range": [...element.layout.yaxis.range] });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", ({ points }) => points[0].customdata && location.assign(points[0].customdata));
}

/** Call `draw(text)` now, and again when what `read` gives, the theme or the width changes. Returns how to check. */
export function whenChanged(read, draw) {
  let drawn;
  function update() {
    const text = read();
    const state = [text, colour("panel"), innerWidth].join();
    if (state === drawn) return;
    drawn = state;
    draw(text);
  }
  for (const name of ["htmx:afterSettle", "themechange"]) document.addEventListener(name, update);
  addEventListener("resize", update);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", update);
  update();
  return update;
}

/** Call `draw(data, axis)` now, and again when the data, the chosen axis or the theme changes. */
export function follow(readData, isKnown, draw) {
  let [data, axis] = [];
  function read() {
    const text = readData();
    data = JSON.parse(text);
    const asked = new URLSearchParams(location.search).get("axis");
    const names = Object.keys(AXES);
    axis = names.find((name) => name === asked) ?? names.find((name) => isKnown(data, name)) ?? "latency";
    for (const input of document.querySelectorAll("[data-follows-axis]")) input.value = axis;
    return text + axis;
  }
  const update = whenChanged(read, () => {
    for (const button of document.querySelectorAll("[data-axis]")) button.ariaPressed = button.dataset.axis === axis;
    draw(data, axis);
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset.axis) return;
    const url = new URL(location);
    url.searchParams.set("axis", target.dataset.axis);
    history.replaceState(null, "", url);
    update();
  });
}
