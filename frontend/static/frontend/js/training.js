// A training job's curves, by step.
import { inert, plot, scoreFormat, whenChanged } from "./plot.js";
import { colour } from "./tokens.js";

const CURVES = {
  reward: { title: "Mean reward", of: (point) => point.reward, format: () => ".3~r", tab: "signal/" },
  score: { title: "The grader's score", of: (point) => point.score, format: scoreFormat, tab: "" },
  tokens: { title: "Tokens a sample", of: (point) => point.tokens, format: () => ",.3~r", tab: "" },
  findings: { title: "Rollouts with a finding", of: (point) => point.findings / point.rollouts, format: () => ".0%", tab: "audit/" },
};

function draw(lines) {
  const last = Math.max(...lines.map(({ points }) => points.at(-1)?.step ?? 0));
  for (const element of document.querySelectorAll("[data-curve]")) {
    const { title, of, format, tab } = CURVES[element.dataset.curve];
    const traces = lines.map(({ name, points }, n) => ({
      x: points.map((point) => point.step),
      y: points.map(of),
      customdata: points.map((point) => point.url + tab),
      line: { color: colour(`series-${n}`), width: 1.5, dash: n ? "dash" : "solid" },
      marker: { size: points.length > 100 ? 3 : 6 },
      hovertemplate: `${inert(name)}<br>%{y} at step %{x}<extra></extra>`,
    }));
    const y = { title, format: format(traces.flatMap((trace) => trace.y)), rangemode: "tozero" };
    plot(element, last ? traces : [], { title: "Step", format: "d", ...(last <= 12 && { dtick: 1 }) }, y, {});
  }
}

whenChanged(() => document.getElementById("curve-data").dataset.lines, (text) => draw(JSON.parse(text)));
