// The pane that shows the selected event.
import { get } from "./place.js";

function unfold(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

export class Detail {
  #asked = 0;

  constructor(pane, find) {
    Object.assign(this, { pane, find });
    pane.addEventListener("htmx:afterSettle", () => find.highlight("in-detail", pane));
  }

  async show(seq, whole = false) {
    const asked = ++this.#asked;
    const html = await get(`events/${seq}/`, whole ? { whole } : {});
    if (html === null || asked !== this.#asked) return;
    this.pane.innerHTML = html;
    this.pane.scrollTop = 0;
    htmx.process(this.pane);
    this.showMatch();
  }

  showMatch() {
    const ranges = this.find.highlight("in-detail", this.pane);
    const isShown = (range) => range.startContainer.parentElement.checkVisibility();
    if (!ranges.some(isShown)) for (const range of ranges) unfold(range.startContainer.parentElement);
    if (!ranges.some(isShown)) for (const range of ranges) range.startContainer.parentElement.closest(".as-recorded")?.classList.add("has-match");
    const first = ranges.find(isShown);
    const input = this.pane.querySelector("[data-own-input]"); // it has text that no other step shows
    if (!first && this.find.seqs.includes(Number(input?.dataset.ownInput))) input.open = true;
    const folded = this.pane.querySelector("[data-folded]")?.dataset.folded;
    if (!first && this.find.seqs.includes(Number(folded))) this.show(Number(folded), true); // it is past what was loaded
    const below = first ? first.getBoundingClientRect().top - this.pane.getBoundingClientRect().top : 0;
    if (below > this.pane.clientHeight - 30) this.pane.scrollTop += below - this.pane.clientHeight / 3;
  }
}
