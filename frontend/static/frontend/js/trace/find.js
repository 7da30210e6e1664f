// Find in trace. The server looks, because most of the text is not in the page.
import { count } from "./format.js";
import { get, read, write } from "./place.js";

const MAX_HIGHLIGHTS = 1000;

export class Find {
  seqs = [];
  #asked = "";
  #typing;

  /** `step(direction)` moves the selection to the next match. */
  constructor(form, onFound, step) {
    Object.assign(this, { input: form.querySelector("input"), status: form.querySelector("output"), onFound });
    this.input.value = read("find");
    this.input.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.look(), 200);
    });
    this.input.addEventListener("keydown", async (event) => {
      if (event.key === "Escape") this.input.blur();
      if (event.key !== "Enter") return;
      event.preventDefault();
      clearTimeout(this.#typing);
      if (this.#text !== this.#asked) await this.look();
      step(event.shiftKey ? -1 : 1);
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      step(Number(event.submitter.value));
    });
  }

  get #text() {
    return this.input.value.trim();
  }

  /** Ask the server for the matches. With `after`, only events that came since then are looked at. */
  async look(after = 0) {
    const text = this.#text;
    if (!text && !this.#asked) return;
    if (text !== this.#asked) after = 0;
    write({ find: text });
    const answer = text ? await get("find/", { q: text, after }) : "[]";
    if (text !== this.#text || answer === null) return;
    [this.#asked, this.seqs] = [text, this.seqs.filter((seq) => seq <= after).concat(JSON.parse(answer))];
    this.onFound();
  }

  report(selected) {
    const place = this.seqs.indexOf(selected) + 1;
    const found = place ? `${count(place)} of ${count(this.seqs.length)}` : `${count(this.seqs.length)} found`;
    this.status.textContent = this.#asked ? found : "";
  }

  /** Highlight the matches under `root`, and return their ranges. The elements are not changed. */
  highlight(name, root) {
    const [ranges, nodes, walker] = [[], [], document.createTreeWalker(root, NodeFilter.SHOW_TEXT)];
    let text = "";
    while (this.#asked && walker.nextNode()) {
      nodes.push([text.length, walker.currentNode]);
      text += walker.currentNode.data;
    }
    // A match may run over several nodes, as it does over the lines of a patch. Marks such as vowel points are optional.
    const letters = (word) => [...word].map((letter) => letter.replace(/[\\^$.*+?()[\]{}|]/, "\\$&") + "\\p{M}*").join("");
    const pattern = new RegExp(this.#asked.split(/\s+/).map(letters).join("\\s+"), "giu");
    let at = 0;
    const place = (index, isEnd) => {
      while (at + 1 < nodes.length && nodes[at + 1][0] <= index - isEnd) at++;
      return [nodes[at][1], index - nodes[at][0]];
    };
    for (const match of this.#asked ? text.matchAll(pattern) : []) {
      const range = new Range();
      range.setStart(...place(match.index, 0));
      range.setEnd(...place(match.index + match[0].length, 1));
      if (ranges.push(range) >= MAX_HIGHLIGHTS) break;
    }
    CSS.highlights?.set(name, new Highlight(...ranges));
    return ranges;
  }
}
