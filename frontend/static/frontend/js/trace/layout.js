// Where each event lies on the timeline: its start and end on a clock, and its row in its actor's lane.
import { creditByEvent } from "./credit.js";
import { lastOf, oracleRows } from "./oracle.js";

const FIRST_LANES = ["system", "user", "agent", "tools", "world", "spans"];
const MAX_LANES = 40;
const MAX_ROWS = 12;

/** Each gives an event's start, or null if it has none, and its length. */
const CLOCKS = {
  wall: (outline) => ({ start: outline.start, length: outline.duration, wait: outline.waited }),
  simulated: (outline) => ({ start: outline.simulated, length: outline.simulatedDuration, origin: 0 }),
  steps(outline) {
    const length = new Float64Array(outline.length).fill(1);
    for (let index = outline.length - 1; index >= 0; index--) {
      const holder = outline.holder[index];
      if (holder >= 0) length[holder] = Math.max(length[holder], index + length[index] - holder);
    }
    return { start: outline.seq.map((_, index) => index), length };
  },
};

/** The clocks that this rollout has, with the one to show first. */
export function clocksOf(outline) {
  const varies = (times, first = times.find((time) => time !== null)) => times.some((time) => time !== null && time !== first);
  const hasBars = outline.duration.some((length, index) => length > 0 && outline.start[index] !== null);
  const wall = hasBars || varies(outline.start) ? ["wall"] : [];
  return [...(varies(outline.simulated) ? ["simulated"] : []), ...(hasBars ? [...wall, "steps"] : ["steps", ...wall])];
}

function timesOf(outline, clock) {
  const given = CLOCKS[clock](outline);
  const [start, end, wait] = [0, 0, 0].map(() => new Float64Array(outline.length));
  let [origin, last] = [given.origin ?? Infinity, -Infinity];
  for (let index = 0; index < outline.length; index++) {
    if (given.start[index] === null) continue;
    wait[index] = given.wait?.[index] ?? 0;
    origin = Math.min(origin, given.start[index] - wait[index]);
    last = Math.max(last, given.start[index] + (given.length?.[index] ?? 0));
  }
  // An event with no time of its own, such as an imported prompt, stands where the next one starts.
  let next = last - origin;
  for (let index = outline.length - 1; index >= 0; index--) {
    const isTimed = given.start[index] !== null;
    start[index] = isTimed ? given.start[index] - origin : next;
    end[index] = start[index] + ((isTimed && given.length?.[index]) || 0);
    next = start[index] - wait[index];
  }
  return { start, end, wait, isTimed: (index) => given.start[index] !== null, extent: last > origin ? last - origin : 1 };
}

/** Bars that overlap go on rows of their own, so a nested span lies under its parent. */
function pack(indexes, { start, end, wait }) {
  const rows = [];
  const ends = [];
  for (const index of indexes) {
    let row = ends.findIndex((time) => time <= start[index] - wait[index] + 0.002);
    if (row < 0) row = rows.length < MAX_ROWS ? rows.push([]) - 1 : ends.indexOf(Math.min(...ends));
    rows[row].push(index);
    ends[row] = Math.max(ends[row] ?? 0, end[index]);
  }
  return rows;
}

export function layOut(outline, shown, clock) {
  const times = timesOf(outline, clock);
  const oracle = clock === "simulated" ? oracleRows() : [];
  times.extent = Math.max(times.extent, lastOf(oracle));
  const lanes = new Map(FIRST_LANES.map((name) => [name, []]));
  for (const index of shown) {
    let name = outline.kind[index] === "span" && outline.actor[index] === "system" ? "spans" : outline.actor[index];
    if (!lanes.has(name) && lanes.size >= MAX_LANES) name = "others";
    if (!lanes.has(name)) lanes.set(name, []);
    lanes.get(name).push(index);
  }
  const used = [...lanes].filter(([, indexes]) => indexes.length);
  return { ...times, clock, oracle, credit: creditByEvent(), lanes: used.map(([name, indexes]) => ({ name, rows: pack(indexes, times) })) };
}
