"""Small task folders in Harbor's format."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

INSTRUCTION = "Write the word hello to the file answer.txt in the working folder.\n"
SOLUTION = "#!/bin/bash\necho hello > answer.txt\n"
TEST = """#!/bin/bash
if [ "$(cat answer.txt)" = hello ]; then reward=1; else reward=0; fi
echo $reward > /logs/verifier/reward.txt
"""


def write_task(
    folder: Path,
    *,
    instruction: str | None = INSTRUCTION,
    solution: str | None = SOLUTION,
    test: str | None = TEST,
    toml: str = "",
    dockerfile: str | None = None,
    files: Mapping[str, str | bytes] | None = None,
) -> Path:
    """Write a task, by default one that needs no image. None leaves a file out. `files` are by path in the folder."""
    usual = {
        "task.toml": toml,
        "instruction.md": instruction,
        "solution/solve.sh": solution,
        "tests/test.sh": test,
        "environment/Dockerfile": dockerfile,
    }
    for name, content in {**usual, **(files or {})}.items():
        if content is not None:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(folder: Path, top: str = "") -> bytes:
    """A zip file of a folder's files, as Windows makes one: with backslashes, and no modes."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            info = zipfile.ZipInfo(f"{top}{path.relative_to(folder)}".replace("/", "\\"))
            info.create_system = 0
            archive.writestr(info, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return file.getvalue()
