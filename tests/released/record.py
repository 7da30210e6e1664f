"""Records what this release offers to programs: python -m tests.released.record

It writes a folder named after the release. Those of earlier releases stay as they are, for later ones to be tested by.
"""

import gzip
import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import tests.support.early  # noqa: F401  (a throwaway home, and no real keys)
from evalhub import __version__
from tests.released import surface
from tests.released.installation import Installation
from tests.released.playing import play
from tests.released.stories import COMMANDS, LOCAL_COMMANDS, ROUTES
from tests.support.needs import ROOT

RECORDS = ROOT / "tests" / "fixtures" / "released"


def recorded(release, name):
    return json.loads(gzip.decompress((RECORDS / release / f"{name}.json.gz").read_bytes()))


def _answers(installation, stories):
    found = {name: {} for name in stories}
    for name, steps in stories.items():
        for step, outcome in play(installation, name, steps).items():
            if outcome["went_as_meant"]:
                found[name][step] = surface.answer(outcome)
            else:
                print(f"Left out, as it ended with {outcome['status']}: {step}\n{outcome['messages']}")
    return found


def main():
    with tempfile.TemporaryDirectory() as scratch, closing(Installation(Path(scratch))) as installation:
        parts = {
            "commands": surface.commands(),
            "schema": installation.schema(),
            "command-answers": _answers(installation, COMMANDS | LOCAL_COMMANDS),
            "route-answers": _answers(installation, ROUTES),
        }
    folder = RECORDS / __version__
    folder.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(part, indent=1).encode(), mtime=0))
    (folder / "imports.txt").write_text("".join(f"{line}\n" for line in surface.documented_imports(ROOT)))
    shutil.copy(ROOT / "docs" / "extending.md", folder)


if __name__ == "__main__":
    main()
