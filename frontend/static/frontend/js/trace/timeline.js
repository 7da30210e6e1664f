// The swimlanes: zooming, dragging, the minimap, and finding the event under the pointer.
import { describeCredit, paintCredit } from "./credit.js";
import { count, seconds } from "./format.js";
import { describe, paintOracle } from "./oracle.js";
import { PAD, ROW, paintAxis, paintLanes, paintMap, prepare, readPalette, scale, ticksOf } from "./paint.js";
import { read, write } from "./place.js";

const MAP_HEIGHT = 16;
const REACH = 6;

export class Timeline {
  /** [from, to] on the clock, or null for all of it. */
  #range = null;
  #palette = readPalette();
  #isMapStale = true;
  #frame;

  /** `marks` has the sets `cited`, `noted` and `found`. */
  constructor(element, marks, onSelect) {
    const part = (name) => element.querySelector(`.${name}`);
    Object.assign(this, { element, marks, lanes: part("lanes"), map: part("map"), axis: part("axis"), tip: part("tip") });
    Object.assign(this, { names: part("names"), scroller: part("lanes-scroller"), frame: part("frame") });
    const [from, to] = read("zoom").split(",").map(Number);
    if (from >= 0 && to - from >= 0.0009 && Number.isFinite(to)) this.#range = [from, to];
    this.#listenToLanes(onSelect);
    this.#listenToMap();
    const restyle = () => {
      [this.#palette, this.#isMapStale] = [readPalette(), true];
      this.draw();
    };
    new ResizeObserver(restyle).observe(this.scroller);
    document.addEventListener("themechange", restyle);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  }

  show(outline, layout) {
    if (this.layout && this.layout.clock !== layout.clock) this.zoomTo(null);
    Object.assign(this, { outline, layout, rows: layout.lanes.flatMap((lane) => lane.rows) });
    const labels = layout.lanes.map(({ name, rows }) => [name.replace(/^agent:/, "↳ "), rows.length]);
    if (layout.oracle.length) labels.push(["oracle", layout.oracle.length]);
    if (layout.credit.size) labels.push(["advantage", 1]);
    if (outline.running.tokens.sums.at(-1)) labels.push(["tokens so far", 1]);
    this.names.replaceChildren(
      ...labels.map(([name, rows]) => Object.assign(document.createElement("li"), { textContent: name, title: name, style: `height: ${rows * ROW}px` })),
    );
    this.height = labels.reduce((sum, [, rows]) => sum + rows * ROW, 0);
    this.#isMapStale = true;
    this.draw();
  }

  /** Mark an event, and pan to it if it is out of sight. */
  select(seq, pans = true) {
    this.selected = seq;
    const index = this.outline?.indexOf(seq) ?? -1;
    if (index < 0) return;
    const [from, to] = this.range;
    if (pans && (this.layout.end[index] < from || this.layout.start[index] > to)) this.#centre(this.layout.start[index]);
    const row = this.rows.findIndex((each) => each.includes(index));
    const { scrollTop, clientHeight } = this.scroller;
    if (row >= 0) this.scroller.scrollTop = Math.max(Math.min(scrollTop, row * ROW), (row + 1) * ROW - clientHeight);
    this.draw();
  }

  get range() {
    return this.#range && this.#range[0] < this.layout.extent ? this.#range : [0, this.layout.extent];
  }

  /** Zoom by a factor, by default about the selected event, if that is in sight. */
  zoom(factor, about) {
    if (!this.layout) return;
    const [from, to] = this.range;
    const chosen = this.layout.start[this.outline.indexOf(this.selected)];
    about ??= chosen >= from && chosen <= to ? chosen : (from + to) / 2;
    factor = Math.max(factor, (this.layout.clock === "steps" ? 3 : 0.001) / (to - from));
    this.zoomTo([about - (about - from) * factor, about + (to - about) * factor]);
  }

  zoomTo(range) {
    const length = range && Math.max(range[1] - range[0], 0.001);
    const from = range && Math.max(0, Math.min(range[0], this.layout.extent - length));
    this.#range = range && length < this.layout.extent ? [from, from + length] : null;
    write({ zoom: this.#range?.map((time) => Number(time.toFixed(4))).join() }, 200);
    this.draw();
  }

  draw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      if (this.layout) this.#paint();
    });
  }

  #paint() {
    const width = (this.width = Math.max(this.scroller.clientWidth - this.names.offsetWidth, 50));
    const [from, to] = this.range;
    const { outline, layout, marks, selected } = this;
    const scene = { outline, layout, marks, selected, from, to, width, palette: this.#palette, x: scale(from, to, width) };
    const ticks = ticksOf(scene);
    paintAxis(prepare(this.axis, width, ROW), scene, ticks);
    const pen = prepare(this.lanes, width, this.height);
    const below = paintLanes(pen, scene, ticks, this.height);
    if (layout.oracle.length) paintOracle(pen, scene, below);
    if (layout.credit.size) paintCredit(pen, scene, below + layout.oracle.length * ROW);
    if (this.#isMapStale) paintMap(prepare(this.map, width, MAP_HEIGHT), scene, MAP_HEIGHT);
    this.#isMapStale = false;
    const [left, right] = [from, to].map(scale(0, layout.extent, width));
    Object.assign(this.frame.style, { left: `${left}px`, width: `${right - left}px` });
    this.element.dataset.drawn = outline.length;
  }

  #centre(time) {
    const half = (this.range[1] - this.range[0]) / 2;
    this.zoomTo([time - half, time + half]);
  }

  #timeAt(offsetX, [from, to] = this.range) {
    return from + ((offsetX - PAD) / (this.width - 2 * PAD)) * (to - from);
  }

  /** The nearest event within reach, and of several under the pointer the shortest. */
  #indexAt({ offsetX, offsetY }) {
    const x = scale(...this.range, this.width);
    let [best, nearest] = [-1, REACH];
    for (const index of this.rows[Math.floor(offsetY / ROW)] ?? []) {
      const [left, right] = [x(this.layout.start[index] - this.layout.wait[index]), x(this.layout.end[index])];
      const distance = Math.max(left - offsetX, offsetX - right, 0) - 1 / (2 + right - left);
      if (distance < nearest) [best, nearest] = [index, distance];
    }
    return best;
  }

  /** The oracle's action under the pointer. */
  #expectedAt({ offsetX, offsetY }) {
    const x = scale(...this.range, this.width);
    const row = this.layout?.oracle[Math.floor(offsetY / ROW) - this.rows.length] ?? [];
    return row.findLast((action) => action.window || Math.abs(x(action.time) - offsetX) <= REACH);
  }

  #describe(index) {
    const { seq, kind, name, duration, waited, tokens, error } = this.outline;
    const facts = [
      `${seq[index]}. ${name[index] || kind[index].replace("_", " ")}`,
      error[index] && "failed",
      duration[index] !== null && seconds(duration[index]),
      waited[index] >= 0.05 && `after waiting ${seconds(waited[index])}`,
      tokens[index] !== null && `${count(tokens[index])} tokens`,
      this.layout.credit.has(seq[index]) && describeCredit(this.layout.credit.get(seq[index])),
      !this.layout.isTimed(index) && "its time is not known",
    ];
    return facts.filter(Boolean).join(" · ");
  }

  #listenToLanes(onSelect) {
    const { lanes, tip } = this;
    onDrag(lanes, (first) => {
      const [range, top, began] = [this.range, this.scroller.scrollTop, this.#timeAt(first.offsetX)];
      return (move) => {
        this.zoomTo(range.map((time) => time + began - this.#timeAt(move.offsetX, range)));
        this.scroller.scrollTop = top + first.clientY - move.clientY;
      };
    }, (click) => {
      const index = this.#indexAt(click);
      const seq = index >= 0 ? this.outline.seq[index] : this.#expectedAt(click)?.event;
      if (seq) onSelect(seq);
    });
    lanes.addEventListener("pointermove", (event) => {
      const index = event.buttons || !this.width ? -1 : this.#indexAt(event);
      const expected = index < 0 && !event.buttons && this.width && this.#expectedAt(event);
      tip.hidden = index < 0 && !expected;
      lanes.style.cursor = tip.hidden ? "" : "pointer";
      if (tip.hidden) return;
      tip.textContent = expected ? describe(expected) : this.#describe(index);
      Object.assign(tip.style, { left: `${Math.max(0, Math.min(event.clientX + 10, innerWidth - tip.offsetWidth - 8))}px`, top: `${event.clientY + 14}px` });
    });
    lanes.addEventListener("pointerleave", () => (tip.hidden = true));
    lanes.addEventListener("dblclick", (event) => {
      const index = this.#indexAt(event);
      const [start, end] = [this.layout.start[index], this.layout.end[index]];
      const margin = Math.max((end - start) / 10, this.layout.clock === "steps" ? 2 : 0);
      if (index >= 0 && start === end) this.zoom(0.25, start);
      else this.zoomTo(index < 0 ? null : [start - margin, end + margin]);
    });
    lanes.addEventListener("wheel", (event) => {
      if (!this.width) return;
      event.preventDefault();
      const pixels = event.deltaMode ? 30 : 1;
      const shift = ((this.range[1] - this.range[0]) * event.deltaX * pixels) / this.width;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.zoomTo(this.range.map((time) => time + shift));
      else this.zoom(Math.exp((event.deltaY * pixels) / 300), this.#timeAt(event.offsetX));
    }, { passive: false });
  }

  /** A drag that begins in the frame moves it, and any other marks out a new one. */
  #listenToMap() {
    const timeAt = ({ offsetX }) => this.#timeAt(offsetX, [0, this.layout.extent]);
    onDrag(this.map, (first) => {
      const [range, began] = [this.range, timeAt(first)];
      const isInside = this.#range && began >= range[0] && began <= range[1];
      return (move) => this.zoomTo(isInside ? range.map((time) => time + timeAt(move) - began) : [began, timeAt(move)].sort((a, b) => a - b));
    }, (click) => this.#centre(timeAt(click)));
  }
}

/** `begin` gets the press and returns what to do on each move. A press that hardly moves is a click. */
function onDrag(canvas, begin, onClick) {
  canvas.addEventListener("pointerdown", (press) => {
    if (press.button || !canvas.style.width) return;
    const [move, ended] = [begin(press), new AbortController()];
    let hasMoved = false;
    canvas.setPointerCapture(press.pointerId);
    canvas.addEventListener("pointermove", (event) => {
      hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 3;
      if (hasMoved) move(event);
    }, { signal: ended.signal });
    canvas.addEventListener("pointerup", (event) => hasMoved || onClick(event), { signal: ended.signal });
    canvas.addEventListener("lostpointercapture", () => ended.abort(), { once: true });
  });
}
