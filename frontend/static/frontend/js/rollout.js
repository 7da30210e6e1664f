// The timeline, the conversation and the detail pane, on one selection.
import { Detail } from "./trace/detail.js";
import { Find } from "./trace/find.js";
import { count, dollars, total } from "./trace/format.js";
import { clocksOf, layOut } from "./trace/layout.js";
import { Outline, lowerBound } from "./trace/outline.js";
import { get, read, readSet, write } from "./trace/place.js";
import { Steps } from "./trace/steps.js";
import { Timeline } from "./trace/timeline.js";

const POLL_MS = 1000;
const byId = (id) => document.getElementById(id);
const page = byId("rollout");
const [hidden, folded] = [readSet("hide"), readSet("fold")];
const marks = { cited: new Set(), noted: new Set(), found: new Set() };
let outline = new Outline();
let order = [];
let selected = Number(page.dataset.selected);

const find = new Find(byId("find"), remark, (direction) => move(find.seqs, direction, true));
const detail = new Detail(byId("detail"), find);
const timeline = new Timeline(byId("timeline"), marks, select);
const steps = new Steps(byId("steps"), dress, () => find.highlight("in-steps", byId("steps")));

/** Late spans renumber a live trace's events, so a link to one says which numbering it means. */
const edition = () => ("renumbers" in page.dataset ? page.dataset.edition : "");

function pin(link) {
  if (!edition()) return;
  const url = new URL(link.href);
  if (!url.searchParams.has("edition")) url.searchParams.set("edition", edition());
  link.href = url;
}

function dress(row) {
  const seq = Number(row.dataset.seq);
  const [index, link, fold] = [outline.indexOf(seq), row.querySelector("a"), row.querySelector("button")];
  pin(link);
  link.ariaCurrent = seq === selected ? "true" : null;
  for (const [name, seqs] of Object.entries(marks)) row.classList.toggle(name, seqs.has(seq));
  if (index < 0) return;
  row.style.setProperty("--depth", Math.min(outline.depth[index], 10));
  fold.hidden = !outline.held[index];
  fold.ariaExpanded = !folded.has(String(seq));
  row.querySelector(".held").textContent = folded.has(String(seq)) ? `${count(outline.held[index])} inside` : "";
  for (const [name, format] of outline.isMetered(index) ? [["tokens", count], ["cost", dollars]] : []) {
    const { sums, unknownFrom } = outline.running[name];
    row.querySelector(`.${name}`).textContent = total(sums[index], index < unknownFrom, format);
  }
}

/** Lay the page out again, after a change to the events, the filters, the folds or the clock. */
function arrange(follow = false) {
  const [shown, clocks] = [outline.shown(hidden, folded), clocksOf(outline)];
  const clock = clocks.includes(read("clock")) ? read("clock") : clocks[0];
  const kinds = new Set(outline.kind);
  for (const button of page.querySelectorAll("[data-clock]")) {
    Object.assign(button, { hidden: !clocks.includes(button.dataset.clock), ariaPressed: button.dataset.clock === clock });
  }
  for (const button of page.querySelectorAll("[data-kind]")) {
    Object.assign(button, { hidden: !kinds.has(button.dataset.kind), ariaPressed: !hidden.has(button.dataset.kind) });
  }
  for (const [name, { sums }] of Object.entries(outline.running)) page.classList.toggle(`has-${name}`, sums.at(-1) > 0);
  page.classList.toggle("has-times", outline.duration.some((duration) => duration !== null));
  byId("fold-all").hidden = !outline.holder.some((holder) => holder >= 0);
  byId("fold-all").textContent = folded.size ? "Unfold all" : "Fold all";
  byId("next-error").hidden = !outline.error.includes(true);
  byId("shown").textContent = `${shown.length < outline.length ? `${count(shown.length)} of ` : ""}${count(outline.length)} event${outline.length === 1 ? "" : "s"}`;
  byId("no-steps").hidden = outline.length > 0;
  order = shown.map((index) => outline.seq[index]);
  timeline.show(outline, layOut(outline, shown, clock));
  if (!(outline.seq.at(-1) < selected)) steps.show(order, follow);
}

/** Mark the events again, after a change to the verdicts, the notes or what was found. */
function remark() {
  const seqsOf = (links) => new Set([...page.querySelectorAll(links)].map((link) => Number(link.dataset.cites)));
  Object.assign(marks, { cited: seqsOf("#brief [data-cites]"), noted: seqsOf("#notes [data-cites]"), found: new Set(find.seqs) });
  for (const link of page.querySelectorAll('#head a[href^="?event="], #notes a[href^="?event="]')) pin(link);
  steps.redress();
  timeline.draw();
  find.report(selected);
  find.highlight("in-steps", byId("steps"));
  detail.showMatch();
}

function select(seq) {
  const index = outline.indexOf(seq);
  selected = seq;
  if (index >= 0 && order[lowerBound(order, seq)] !== seq) {
    hidden.delete(outline.kind[index]);
    for (const holder of outline.holdersOf(index)) folded.delete(String(holder));
    arrange();
  }
  write({ event: seq, edition: edition(), hide: hidden, fold: folded });
  steps.redress();
  steps.reveal(seq);
  if (byId("steps").contains(document.activeElement)) steps.row(seq)?.querySelector("a").focus({ preventScroll: true });
  timeline.select(seq);
  find.report(seq);
  const shown = detail.show(seq);
  if (matchMedia("(max-width: 900px)").matches && document.activeElement.closest("#steps")) byId("detail").scrollIntoView({ block: "nearest" });
  return shown;
}

function move(seqs, direction, wraps = false) {
  const next = direction > 0 ? seqs[lowerBound(seqs, selected + 1)] : seqs[lowerBound(seqs, selected) - 1];
  const seq = next ?? (wraps ? seqs.at(direction > 0 ? 0 : -1) : undefined);
  if (seq !== undefined) select(seq);
}

function toggle(set, value) {
  if (!set.delete(value)) set.add(value);
  write({ hide: hidden, fold: folded });
  arrange();
}

const actions = {
  step: (direction) => move(order, Number(direction)),
  error: () => move(outline.seq.filter((_, index) => outline.error[index]), 1, true),
  kind: (kind) => toggle(hidden, kind),
  fold: (seq) => toggle(folded, seq),
  foldAll() {
    const seqs = folded.size ? [] : outline.seq.filter((_, index) => outline.held[index] && outline.holder[index] < 0);
    folded.clear();
    for (const seq of seqs) folded.add(String(seq));
    write({ fold: seqs.length > 500 ? "" : folded }); // more would not fit in a link
    arrange();
  },
  clock(clock) {
    write({ clock });
    arrange();
  },
  zoom: (factor) => (Number(factor) ? timeline.zoom(Number(factor)) : timeline.zoomTo(null)),
  widen(name) {
    write({ [name]: page.classList.toggle(`wide-${name}`) ? "wide" : "short" });
    steps.reveal(selected);
  },
};

page.addEventListener("click", async (event) => {
  const button = event.target.closest("button");
  for (const [name, value] of Object.entries(button?.dataset ?? {})) actions[name]?.(value);
  const link = event.target.closest("[data-cites], #steps a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const shown = select(Number(link.dataset.cites ?? link.parentElement.dataset.seq));
  if (!link.closest("#reports")) return;
  await shown;
  byId("detail").focus({ preventScroll: true });
  byId("detail").scrollIntoView({ block: "nearest" });
});
page.addEventListener("htmx:configRequest", ({ detail: request }) => {
  if (request.parameters.on === "event") Object.assign(request.parameters, { event: selected, edition: edition() });
});
page.addEventListener("htmx:afterSettle", ({ target }) => target.closest("#notes") && remark());

/** A restart or a late span has renumbered the events. The selection stays on the same one. */
function replaceOutline(fresh, freshEdition) {
  page.dataset.edition = freshEdition;
  const same = fresh.counterpart(outline, outline.indexOf(selected));
  outline = fresh;
  steps.forget();
  if (same !== selected) selected = 0;
  arrange(true);
  if (!selected && outline.length) select(same ?? outline.seq[0]);
  htmx.ajax("GET", `${location.pathname}notes/`, { target: "#note-list", select: "#note-list", swap: "outerHTML" });
  find.look();
}

function extendOutline(after, isLoaded) {
  arrange(isLoaded);
  if (isLoaded) find.look(after);
  if (!selected && outline.length) select(outline.seq[0]);
  else if (!isLoaded && after < selected) {
    // Only now has the timeline its height. A link's zoom is kept, wherever the selection is.
    timeline.select(selected, !read("zoom"));
    steps.reveal(selected, true);
  }
}

/** Load the outline a chunk at a time, and go on asking for more for as long as the rollout may grow. */
async function follow() {
  let { edition: loadingEdition, state } = page.dataset;
  for (let [loading, isLoaded] = [outline, false]; ; ) {
    const after = loading.seq.at(-1) ?? 0;
    const text = await get("outline/", { after });
    const news = text === null ? null : JSON.parse(text);
    if (news && String(news.edition) !== loadingEdition) {
      [loadingEdition, loading, state] = [String(news.edition), new Outline(), null]; // the verdicts' citations may have moved
      continue;
    }
    if (news && (news.columns.seq.length || !isLoaded || loading !== outline)) {
      loading.extend(news);
      if (loading === outline) extendOutline(after, isLoaded);
      else if (!news.more) replaceOutline(loading, loadingEdition);
    }
    if (news && news.state !== state) {
      state = news.state;
      byId("head").innerHTML = (await get("head/", { list: read("list"), signal: read("signal") })) ?? byId("head").innerHTML;
      if (byId("oracle")) arrange();
      remark();
    }
    if (news?.more) continue;
    isLoaded ||= Boolean(news);
    if (news && !news.live) return;
    await new Promise((resume) => setTimeout(resume, news ? POLL_MS : 5 * POLL_MS));
  }
}

if (edition() && read("event")) write({ edition: edition() });
remark();
steps.reveal(selected);
find.look();
follow();
