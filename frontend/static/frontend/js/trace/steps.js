// The conversation. Only the rows near the viewport exist; padding stands in for the rest.
import { lowerBound } from "./outline.js";
import { get } from "./place.js";

const BLOCK = 50;
const USUAL_HEIGHT = 32;
const TALLEST_LIST = 8e6; // browsers cap an element's height
const END = { seq: Infinity };

export class Steps {
  /** The numbers of the events to list, in order. Until there are some, the server's rows stand. */
  #order = null;
  #rows = new Map();
  #window = [0, 0];
  #target = null;
  #isBusy = false;
  #isChanged = false;

  /** `dress` is called on a row whenever it may need to show something new. */
  constructor(scroller, dress, onPlaced) {
    Object.assign(this, { scroller, list: scroller.querySelector("ol"), dress, onPlaced });
    this.#keep(this.list);
    scroller.addEventListener("scroll", () => this.#fill(), { passive: true });
  }

  row(seq) {
    return this.#rows.get(seq)?.isConnected ? this.#rows.get(seq) : null;
  }

  /** List these events. The row at the top stays where it is. With `follow`, a list that was at its end stays at its end. */
  show(order, follow) {
    this.#target ??= this.#anchor(follow);
    [this.#order, this.#isChanged] = [order, true];
    this.#fill();
  }

  /** Drop the loaded rows, when the events have been replaced. */
  forget() {
    this.#rows = new Map();
  }

  /** Scroll to an event. With `isFirst`, a third of the way down, and not just within sight. */
  reveal(seq, isFirst = false) {
    const row = this.row(seq);
    if (!row || this.#target || isFirst) {
      this.#target = { seq, offset: this.scroller.clientHeight / 3 };
      this.#fill();
      return;
    }
    // Not scrollIntoView, which would move the page too.
    const [top, { scrollTop, clientHeight }] = [row.offsetTop, this.scroller];
    this.scroller.scrollTop = Math.min(top, Math.max(scrollTop, top + row.offsetHeight - clientHeight));
  }

  redress() {
    for (const row of this.list.children) this.dress(row);
  }

  get #rowHeight() {
    return Math.min(USUAL_HEIGHT, TALLEST_LIST / this.#order.length);
  }

  /** Which event is at the top of the viewport, and how far from it. */
  #anchor(follow) {
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    if (follow && scrollTop + clientHeight >= scrollHeight - 2) return END;
    const rows = [...this.list.children];
    const row = rows.find((each) => each.offsetTop + each.offsetHeight > scrollTop);
    if (row && (row.offsetTop <= scrollTop + 1 || !this.#order)) return { seq: Number(row.dataset.seq), offset: row.offsetTop - scrollTop };
    if (!this.#order || !rows.length) return { seq: 0, offset: 0 };
    const below = scrollTop - rows.at(-1).offsetTop - rows.at(-1).offsetHeight;
    const place = row ? scrollTop / this.#rowHeight : this.#window[1] + below / this.#rowHeight;
    return { seq: this.#order[Math.floor(place)] ?? Infinity, offset: 0 };
  }

  async #fill() {
    if (this.#isBusy || !this.#order) return;
    this.#isBusy = true;
    try {
      for (;;) {
        const anchor = this.#target ?? this.#anchor(this.scroller.scrollTop > 0 && this.#window[1] < this.#order.length);
        const place = Math.min(lowerBound(this.#order, anchor.seq), this.#order.length - 1);
        const block = Math.floor(place / BLOCK);
        const window = [Math.max(0, (block - 1) * BLOCK), Math.min(this.#order.length, (block + 3) * BLOCK)];
        if (!this.#target && !this.#isChanged && String(window) === String(this.#window)) return;
        const missing = this.#order.slice(...window).filter((seq) => !this.#rows.has(seq));
        if (!missing.length) return this.#place(window, place, anchor);
        if (!(await this.#load(missing))) return;
      }
    } finally {
      this.#isBusy = false;
    }
  }

  async #load(seqs) {
    const [holder, rows] = [document.createElement("template"), this.#rows];
    holder.innerHTML = (await get("steps/", { seq: seqs.join() })) ?? "";
    if (rows !== this.#rows) return true; // they were replaced meanwhile
    this.#keep(holder.content);
    return seqs.every((seq) => this.#rows.has(seq));
  }

  #keep(parent) {
    for (const row of parent.children) this.#rows.set(Number(row.dataset.seq), row);
  }

  #place(window, place, anchor) {
    const wanted = new Map(this.#order.slice(...window).map((seq) => [seq, this.#rows.get(seq)]));
    // Rows that stay are not moved, so they keep the focus and any selected text.
    for (const row of [...this.list.children]) if (wanted.get(Number(row.dataset.seq)) !== row) row.remove();
    let next = this.list.firstElementChild;
    for (const row of wanted.values()) {
      if (row === next) next = next.nextElementSibling;
      else this.list.insertBefore(row, next);
    }
    [this.#rows, this.#window, this.#target, this.#isChanged] = [wanted, window, null, false];
    this.redress();
    this.list.style.paddingBlock = `${window[0] * this.#rowHeight}px ${(this.#order.length - window[1]) * this.#rowHeight}px`;
    const top = anchor.seq === Infinity ? this.scroller.scrollHeight : (wanted.get(this.#order[place])?.offsetTop ?? 0) - anchor.offset;
    if (Math.abs(top - this.scroller.scrollTop) >= 1) this.scroller.scrollTop = top;
    this.onPlaced();
  }
}
