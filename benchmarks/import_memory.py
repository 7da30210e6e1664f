"""Peak memory of `evalhub import` on a large JSON Lines file, against one a tenth of its size.

    python -m benchmarks.import_memory [--megabytes 1000] [--line-bytes 4000]

Each line is a chat of its own with one tool call and a score, so the scenarios grow with the file too.
"""

import json
import sys
from pathlib import Path

from benchmarks.processes import environment_for, measure, parser_for, scratch_folder


def write(path: Path, size: int, line_bytes: int) -> int:
    lines = 0
    with path.open("w") as file:
        while size > 0:
            lines += 1
            call = {"id": "c", "function": {"name": "look", "arguments": json.dumps({"page": lines})}}
            messages = [
                {"role": "user", "content": f"What is on page {lines}?"},
                {"role": "assistant", "tool_calls": [call]},
                {
                    "role": "tool",
                    "tool_call_id": "c",
                    "content": (f"{lines} " * line_bytes)[: max(line_bytes - 330, 0)],
                },
                {"role": "assistant", "content": f"Its number, {lines}."},
            ]
            size -= file.write(json.dumps({"messages": messages, "score": lines % 2}) + "\n")
    return lines


def main() -> None:
    options = parser_for(__doc__, megabytes=1000, line_bytes=4000).parse_args()
    peaks = []
    for megabytes in (options.megabytes / 10, options.megabytes):
        with scratch_folder() as folder:
            path = folder / "chats.jsonl"
            lines = write(path, int(megabytes * 1e6), options.line_bytes)
            measured = measure(["evalhub", "import", str(path), "--json"], environment_for(folder / "home"))
        if (summary := json.loads(measured.output)["runs"][0])["scored"] != lines:
            sys.exit(f"EvalHub did not store every line: {summary}")
        print(f"{megabytes:6.0f} MB  {lines:9,} rollouts  {measured.wall:6.1f} s  {measured.mib:4.0f} MiB")
        peaks.append(measured.mib)
    print(f"Memory ratio: {peaks[1] / peaks[0]:.2f}, for ten times the file")


if __name__ == "__main__":
    main()
