"""The `math` grader's helper process: one JSON question a line in, one JSON outcome a line out."""

import faulthandler
import json
import sys
from typing import Any

from math_verify import parse, verify


def read(readings: list[str]) -> Any:
    return next(filter(None, (parse(text, parsing_timeout=None) for text in readings)), None)


def compare(targets: list[str], readings: list[str], others: list[str] | None = None) -> dict[str, Any]:
    """With `others`, another reply's answer stands in for the targets."""
    golds = (
        [read(others)]
        if others
        else [parse(f"\\boxed{{{target.strip('$')}}}", parsing_timeout=None) for target in targets]
    )
    if not all(golds):
        return {"error": "math-verify cannot read the target."}
    if not (answer := read(readings)):
        return {"equal": False, "answer": None}
    equal = any(verify(gold, answer, timeout_seconds=None) for gold in golds)
    return {"equal": equal, "answer": str(answer[-1])[:200]}


def main() -> None:
    compare(["1"], ["$1$"])  # builds the parser, which should not count against the first question's time
    print("{}", flush=True)
    for line in sys.stdin:
        question = json.loads(line)
        # The worker enforces the limit. This ends a stuck helper whose worker was killed.
        faulthandler.dump_traceback_later(question["seconds"] + 10, exit=True)
        try:
            outcome = compare(question.get("targets", []), question["readings"], question.get("others"))
        except Exception as error:
            outcome = {"error": f"math-verify failed: {error!r}"[:300]}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    main()
