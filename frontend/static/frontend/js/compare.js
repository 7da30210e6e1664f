// The Compare page's charts.
import { AXES, errorBar, follow, inert, logAxis, plot, scoreFormat, spendAxis } from "./plot.js";
import { drawScaling, scalingRows } from "./scaling.js";
import { colour } from "./tokens.js";

const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const MAX_LABELLED = 16;
const served = (run) => JSON.stringify([run.model, run.endpoint]);
const tone = (run) => colour(`series-${run.series}`);
const name = (run) => [run.shown_id, run.short, run.setting.replace(/^effort /, "")].filter(Boolean).join(" ");
const label = (run, x, y) => ({ x, y, text: inert(name(run).length > 26 ? `${name(run).slice(0, 25)}…` : name(run)), tone: tone(run) });
const endsOf = (runs, lines) => ({ ends: runs.map((run, n) => label(run, lines[n].x.at(-1), lines[n].y.at(-1))) });

/** The runs that a chart can show. The others are named under it, and never drawn at zero. */
function drawable(id, runs, has, why) {
  const missing = runs.filter((run) => !has(run)).map((run) => `${run.id} ${run.name}`);
  const listed = missing.slice(0, 6).join(", ") + (missing.length > 6 ? ` and ${missing.length - 6} more` : "");
  document.getElementById(`${id}-note`).textContent = missing.length ? ` Not drawn, because ${why}: ${listed}.` : "";
  return runs.filter(has);
}

/** A line for one run. Runs of one model share its colour, and differ in their dashes. */
function line(run, runs, x, y, links, shape = "linear") {
  const dash = DASHES[runs.filter((other) => served(other) === served(run)).indexOf(run) % DASHES.length];
  return {
    x,
    y,
    customdata: links,
    line: { color: tone(run), shape, dash },
    marker: { size: shape === "hv" ? 4 : 7 },
    hovertemplate: `${inert(run.name)}<br>%{y} at %{x}<extra></extra>`,
  };
}

function tradeoff(all, frontier, axis) {
  const runs = drawable("tradeoff", all, (run) => run.each[axis] !== null, `their ${AXES[axis].noun} not known`);
  const joined = (members, style) => ({
    x: members.map((run) => run.each[axis]),
    y: members.map((run) => run.score.mean),
    mode: "lines",
    line: style,
    hoverinfo: "skip",
  });
  const byModel = [...new Set(runs.map(served))].map((model) =>
    runs.filter((run) => served(run) === model && run.setting).sort((a, b) => a.each[axis] - b.each[axis]),
  );
  const traces = [
    joined(frontier.map((id) => runs.find((run) => run.id === id)), { color: colour("edge"), dash: "dot", shape: "hv" }),
    ...byModel.filter((members) => members.length > 1).map((members) => joined(members, { color: tone(members[0]), width: 1.5 })),
    ...runs.map((run) => ({
      x: [run.each[axis]],
      y: [run.score.mean],
      customdata: [`${run.url}#rollouts`],
      mode: "markers",
      marker: { color: tone(run), size: 11, symbol: frontier.includes(run.id) ? "diamond" : "circle" },
      error_y: errorBar(run.score, tone(run)),
      hovertemplate: `${inert(run.name)}<br>%{y} at %{x}${run.covers.score ? `<br>over ${inert(run.covers.score)}` : ""}<extra></extra>`,
    })),
  ];
  const y = { title: "Score", format: scoreFormat(runs.map((run) => run.score.mean)) };
  const named = runs.filter((run) => runs.length <= MAX_LABELLED || frontier.includes(run.id));
  const points = named.map((run) => label(run, run.each[axis], run.score.mean));
  plot(document.getElementById("tradeoff"), runs.length ? traces : [], spendAxis(axis, runs.map((run) => run.each[axis])), y, { points });
}

function budget(all, axis) {
  const points = (run) => run.budget_curves[axis]?.filter(([spent]) => spent > 0) ?? [];
  const runs = drawable("budget", all, (run) => points(run).length, `none passed, or their ${AXES[axis].noun} unknown or 0`);
  const widest = Math.max(...runs.map((run) => points(run).at(-1)[0]));
  const traces = runs.map((run) => {
    const steps = [...points(run), [widest, points(run).at(-1)[1]]];
    const links = steps.map(([spent]) => `${run.url}?outcome=passed&measure=${axis}&below=${encodeURIComponent(spent * (1 + 1e-9))}#rollouts`);
    return line(run, runs, steps.map(([spent]) => spent), steps.map(([, share]) => share), links, "hv");
  });
  const x = runs.length && logAxis(axis, traces.flatMap((trace) => trace.x));
  plot(document.getElementById("budget"), traces, x, { title: "Rollouts passed", format: ".0%", range: [0, 1.05] }, endsOf(runs, traces));
}

function effort(all) {
  const runs = drawable("effort", all, (run) => run.effort.length, "their tokens are not known");
  const traces = runs.map((run) => {
    const column = (name) => run.effort.map((band) => band[name]);
    return line(run, runs, column("difficulty"), column("output_tokens"), run.effort.map(() => `${run.url}?sort=-tokens#rollouts`));
  });
  const x = { title: "Difficulty: 1 less the mean score", format: ".1f", range: [0, 1] };
  plot(document.getElementById("effort"), traces, x, { title: "Output tokens per rollout", format: ",.4~r", rangemode: "tozero" }, endsOf(runs, traces));
}

function table(headers, rows) {
  const element = Object.assign(document.createElement("div"), { className: "scroll", tabIndex: 0 });
  const grid = element.appendChild(document.createElement("table"));
  for (const [tag, cells] of [["th", headers], ...rows.map((row) => ["td", row])]) {
    const shown = cells.map((cell) => (typeof cell === "number" ? cell.toLocaleString("en", { maximumSignificantDigits: 4 }) : cell));
    grid.insertRow().append(...shown.map((textContent) => Object.assign(document.createElement(tag), { textContent })));
  }
  return element;
}

function tables(runs, scaling, axis) {
  const curves = runs.flatMap((run) => (run.budget_curves[axis] ?? []).map(([spent, share]) => [name(run), spent, share * 100]));
  const bands = runs.flatMap((run) => run.effort.map((band) => [name(run), band.difficulty, band.scenarios, band.output_tokens]));
  const both = [table(["Run", AXES[axis].title, "Passed (%)"], curves), table(["Run", "Difficulty", "Scenarios", "Output tokens"], bands)];
  if (scaling) both.unshift(table(["Strategy", "Attempts", "Score", "Low", "High", AXES[axis].title], scalingRows(scaling, axis)));
  document.getElementById("tables").replaceChildren(...both);
}

// Going back restores a menu as it was left, which is the choice for the next page and not for this one.
addEventListener("pageshow", () => document.getElementById("paired")?.reset());

if (document.getElementById("board")) {
  follow(
    () => document.getElementById("board").dataset.charts,
    (data, axis) => data.runs.some((run) => run.each[axis]),
    ({ runs, frontiers, scaling }, axis) => {
      const scored = runs.filter((run) => run.score.mean !== null);
      tradeoff(scored, frontiers[axis], axis);
      budget(scored.slice(0, MAX_LABELLED), axis);
      effort(scored.slice(0, MAX_LABELLED));
      for (const id of scored.length > MAX_LABELLED ? ["budget-note", "effort-note"] : []) {
        document.getElementById(id).append(` Only the first ${MAX_LABELLED} runs are drawn. The CSV has them all.`);
      }
      if (scaling) drawScaling(scaling, axis);
      tables(scored.slice(0, MAX_LABELLED), scaling, axis);
    },
  );
}
