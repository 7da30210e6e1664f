"""Gradings a second of the `code` grader, with a fresh sandbox for each, and with none.

    python -m benchmarks.code_grading [--data HumanEval.jsonl.gz] [--gradings 164] [--pairs 3]

Each grading reads its row, takes the code from a fenced reply and runs the tests. With --data the replies are
HumanEval's canonical solutions, and otherwise the rows are made up. CPU time is this process's and its children's.
The rate by the clock also counts what Linux does for a sandbox in the background, and any other load on the machine.
"""

import asyncio
import os
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.processes import median_and_range, parser_for
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.code.grader import CORES, Code
from evalhub.engine.sandboxes.options import BackendName


class Rates(NamedTuple):
    """Gradings a second on each core."""

    by_cpu: float
    by_clock: float


def made_up() -> Row:
    prompt = 'def evens(numbers: list[int]) -> list[int]:\n    """The even numbers, in order."""\n'
    asserts = "".join(f"    assert candidate({[*range(n)]}) == {[*range(0, n, 2)]}\n" for n in range(8))
    columns = {"test": f"def check(candidate):\n{asserts}", "entry_point": "evens"}
    solution = "    return [n for n in numbers if n % 2 == 0]\n"
    return Row("1", Scenario([Message("user", prompt)]), metadata=columns | {"canonical_solution": solution})


async def rates(rows: list[Row], sandbox: BackendName) -> Rates:
    grader = Code()
    grader.sandbox = sandbox

    async def grade(row: Row) -> None:
        reply = Message("assistant", f"```python\n{row.scenario.prompt}{row.metadata['canonical_solution']}```")
        transcript = Transcript([Event(1, Kind.MESSAGE, "agent", {"message": reply.to_dict()})])
        if (result := await grader.grade(grader.expect(row), transcript)).value != 1:
            raise SystemExit(f"{row.id} failed, so the figures would mean nothing. {result.reason}")

    await grade(rows[0])  # the first also probes the back end
    cpu, clock = sum(os.times()[:4]), time.monotonic()
    await asyncio.gather(*map(grade, rows))
    return Rates(len(rows) / (sum(os.times()[:4]) - cpu), len(rows) / (time.monotonic() - clock) / CORES)


def main() -> None:
    options = parser_for(__doc__, data="", gradings=164, pairs=3, sandbox="bubblewrap").parse_args()
    published = list(read_suite(Source.from_path(Path(options.data))).rows) if options.data else [made_up()]
    rows = list(islice(cycle(published), options.gradings))
    names: tuple[BackendName, ...] = (options.sandbox, "none")
    pairs = [[asyncio.run(rates(rows, name)) for name in names] for _ in range(options.pairs)]
    print(f"{len(rows)} gradings, {CORES} at a time. Load average: {os.getloadavg()[0]:.1f}.")
    for name, found in zip(names, zip(*pairs, strict=True), strict=True):
        by_cpu, by_clock = map(median, zip(*found, strict=True))
        print(f"--sandbox {name}: {by_cpu:.1f} a CPU second, and {by_clock:.1f} a second on each core by the clock")
    ratios = [inside.by_cpu / outside.by_cpu for inside, outside in pairs]
    print(f"The sandboxed rate over the unsandboxed: {median_and_range(ratios, 2)}")


if __name__ == "__main__":
    main()
