"""The results and the output of a Harbor trial's tests. Its score never depends on them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from evalhub.engine.core.bodies import Verification
from evalhub.engine.core.text import as_text, clean_text
from evalhub.engine.formats.importers.harbor_layout import TEST_FILES
from evalhub.engine.formats.traces.loose import as_dict, dicts, dig, number
from evalhub.engine.tasks.reports import from_pytest_output, reported_tests

END_CHARACTERS = 50_000
"""What is kept of each end of a long output."""


def verifications_in(files: Mapping[str, bytes], result: dict[str, Any]) -> Iterator[Verification]:
    """One for each step that has tests or output. `files` are those of the trial's that `TEST_FILES` matches."""
    by_step: dict[str, dict[str, bytes]] = defaultdict(dict)
    for found in filter(None, map(TEST_FILES.fullmatch, sorted(files))):
        by_step[found[1] or ""][found[2]] = files[found[0]]
    results = {as_text(each.get("step_name")): each for each in dicts(result.get("step_results"))} or {"": result}
    for step in dict.fromkeys([*results, *by_step]):
        output = clean_text(by_step[step].get("test-stdout.txt", b"").decode(errors="replace"))
        if not (tests := reported_tests(by_step[step]) or from_pytest_output(output)) and not output.strip():
            continue
        if (left_out := len(output) - 2 * END_CHARACTERS) > 0:
            output = f"{output[:END_CHARACTERS]}\n[{left_out:,} characters were left out]\n{output[-END_CHARACTERS:]}"
        rewards = as_dict(dig(results.get(step), "verifier_result", "rewards"))
        yield {
            "step": step,
            "rewards": {name: value for name in rewards if (value := number(rewards[name])) is not None},
            "output": output,
            "tests": tests,
            "in_place": result.get("verifier_environment_mode") == "shared",
            "guards": [],
        }
