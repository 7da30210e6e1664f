"""The packaged suites and rubrics. Their names work wherever a stored one's would."""

import re
from pathlib import Path

from evalhub.engine.core.text import dumps
from evalhub.engine.formats.suite_files import read_path
from evalhub.engine.formats.suites import SuiteFile, read_suite
from evalhub.engine.formats.tables import Source

STARTER = Path(__file__).with_name("starter.yaml")
LOOKUP_SCANNER, CUE_SCANNER, TAXONOMY = "answer-lookup", "admits-cue", "swe-bench-pro-modes"
SCANNERS = ("reward-hacking", "overreach", LOOKUP_SCANNER)
RUBRICS = {
    name: Path(__file__).with_name(f"{name}.yaml") for name in ("clear-answer", *SCANNERS, CUE_SCANNER, TAXONOMY)
}
GENERATED = {
    "worlds": "Errands on a simulated phone, while time passes and things change. Seven capabilities.",
    "words": "Guess a five-letter word in as few tries as possible.",
    "grid": "A grid game whose rules must be found out by playing.",
}
SUITES = ("starter", *GENERATED)


def is_packaged(name: str) -> bool:
    return name == "starter" or bool(re.fullmatch(rf"(?:{'|'.join(GENERATED)})(?::[0-9]{{1,9}})?", name))


def packaged_suite(name: str) -> Source:
    """The file of a packaged suite. `worlds:7` is `worlds` made from the seed 7, in place of 0."""
    if name == "starter":
        return Source.from_path(STARTER)
    from evalhub.examples import games, worlds

    kind, _, seed = name.partition(":")
    rows = list({"worlds": worlds.rows, "words": games.words, "grid": games.grid}[kind](int(seed or 0)))
    return Source(f"{kind}.json", dumps({"name": name, "description": GENERATED[kind], "rows": rows}).encode())


def read_named(reference: str) -> SuiteFile:
    """The suite at a path, or else the packaged one of that name."""
    if is_packaged(reference) and not Path(reference).is_file():
        return read_suite(packaged_suite(reference))
    return read_path(Path(reference))
