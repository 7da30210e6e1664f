// Every event of the rollout without its text, as columns. An `index` is a place in them, and a `seq` an event's number.
const NAMED = ["kind", "actor", "name"];
const COLUMNS = [...NAMED, "seq", "parent", "start", "duration", "waited", "simulated", "simulatedDuration", "error", "tokens", "cost"];

/** The first place in a sorted list whose value is not below this one. */
export function lowerBound(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Outline {
  constructor() {
    for (const name of COLUMNS) this[name] = [];
    /** The index of the event that each folds into, or -1. */
    this.holder = [];
    this.depth = [];
    /** How many events fold into each. */
    this.held = [];
    /** Up to and with each event. `unknownFrom` is the first call whose figure is missing. */
    this.running = { tokens: { sums: [], unknownFrom: Infinity }, cost: { sums: [], unknownFrom: Infinity } };
  }

  get length() {
    return this.seq.length;
  }

  indexOf(seq) {
    const index = lowerBound(this.seq, seq);
    return this.seq[index] === seq ? index : -1;
  }

  /** The number here of an event of another outline: the nearest that is of its kind, name and start. */
  counterpart(other, index) {
    const alike = this.seq.filter((_, own) => ["kind", "name", "start"].every((name) => this[name][own] === other[name][index]));
    return alike.sort((a, b) => Math.abs(a - other.seq[index]) - Math.abs(b - other.seq[index]))[0];
  }

  /** A judge's and a simulated user's calls are kept out of the agent's totals. */
  isMetered(index) {
    return (this.kind[index] === "model_call" || this.tokens[index] !== null) && !/^(judge|user):/.test(this.actor[index]);
  }

  extend({ columns, names }) {
    const from = this.length;
    for (const name of COLUMNS) {
      this[name] = this[name].concat(NAMED.includes(name) ? columns[name].map((number) => names[number]) : columns[name]);
    }
    const totals = Object.entries(this.running);
    for (let index = from; index < this.length; index++) {
      const found = this.parent[index] === null ? -1 : this.indexOf(this.parent[index]);
      const parent = found < index ? found : -1;
      // A tool call names the reply that asked for it, but comes after it and not inside it.
      const follows = parent >= 0 && this.kind[index] === "tool_call" && this.kind[parent] === "model_call";
      const holder = (this.holder[index] = follows ? this.holder[parent] : parent);
      this.depth[index] = holder < 0 ? 0 : this.depth[holder] + 1;
      const isMetered = this.isMetered(index);
      for (const [name, total] of totals) {
        total.sums[index] = (total.sums[index - 1] ?? 0) + ((isMetered && this[name][index]) || 0);
        if (isMetered && this[name][index] === null) total.unknownFrom = Math.min(total.unknownFrom, index);
      }
    }
    this.held = new Uint32Array(this.length);
    for (let index = this.length - 1; index >= 0; index--) {
      if (this.holder[index] >= 0) this.held[this.holder[index]] += this.held[index] + 1;
    }
  }

  /** The indexes of the events that are neither of a hidden kind nor inside a folded one. */
  shown(hiddenKinds, foldedSeqs) {
    const isClosed = new Uint8Array(this.length);
    const indexes = [];
    for (let index = 0; index < this.length; index++) {
      const isInside = this.holder[index] >= 0 && isClosed[this.holder[index]];
      isClosed[index] = isInside || (this.held[index] && !hiddenKinds.has(this.kind[index]) && foldedSeqs.has(String(this.seq[index])));
      if (!isInside && !hiddenKinds.has(this.kind[index])) indexes.push(index);
    }
    return indexes;
  }

  /** The numbers of the events that this one is inside. */
  holdersOf(index) {
    const seqs = [];
    for (let at = this.holder[index]; at >= 0; at = this.holder[at]) seqs.push(this.seq[at]);
    return seqs;
  }
}
