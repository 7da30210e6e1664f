"""Peak memory of `evalhub run` on rows with images, against a run of a tenth as many.

    python -m benchmarks.images [--rows 10000] [--forms paths,urls,parquet]

Every row has an image of its own, a JPEG of about 30 KB. They are given as paths, as data URLs in JSON Lines, or as
the bytes in a Parquet file of one row group. A process reads the suite, stores it, asks a scripted server and grades.
"""

import io
import json
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

from benchmarks.processes import compile_clone, environment_for, evalhub, measure, parser_for, scratch_folder
from benchmarks.scripted_server import scripted_model

WRITE = "import sys, benchmarks.images; benchmarks.images.write_suite(*sys.argv[1:])"
FILES = {"paths": "suite.jsonl", "urls": "suite.jsonl", "parquet": "suite.parquet"}
SIDE = 224


def write_suite(path: str, form: str, count: str) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet
    from PIL import Image

    chance, rows = np.random.default_rng(0), []
    for number in range(int(count)):
        noise = Image.fromarray(chance.integers(0, 256, (SIDE, SIDE, 3), np.uint8))
        noise.save(file := io.BytesIO(), "JPEG")
        data, name = file.getvalue(), f"{number}.jpg"
        if form == "paths":
            Path(path).with_name(name).write_bytes(data)
        cells = {"paths": name, "parquet": {"bytes": data, "path": name}}
        image = cells.get(form) or f"data:image/jpeg;base64,{b64encode(data).decode()}"
        rows.append({"input": "How many cats are in <image 1>?", "target": "4", "image": image})
    if form == "parquet":
        pyarrow.parquet.write_table(pa.Table.from_pylist(rows), path)
    else:
        with Path(path).open("w") as lines:
            lines.writelines(f"{json.dumps(row)}\n" for row in rows)


def peak_mib(form: str, rows: int, url: str) -> float:
    with scratch_folder() as folder:
        suite, environment = folder / FILES[form], environment_for(folder / "home")
        # In a process of its own, because a child's peak starts at the size of its parent.
        subprocess.run([sys.executable, "-c", WRITE, suite, form, str(rows)], check=True)
        size = sum(file.stat().st_size for file in folder.iterdir()) / 2**20
        evalhub(environment, "list")  # creates the database
        command = ["evalhub", "run", str(suite), "--model", "openai-compatible/scripted", "--base-url", url, "--json"]
        used = measure(command, environment)
    if (score := json.loads(used.output)["score"])["mean"] != 1:
        sys.exit(f"Some rows were answered wrongly: {score}")
    print(f"{form:8} {rows:7,} rows  {size:5.0f} MiB of files  peak {used.mib:5.0f} MiB  {used.cpu:6.1f} CPU s")
    return used.mib


def main() -> None:
    options = parser_for(__doc__, rows=10_000, forms=",".join(FILES)).parse_args()
    compile_clone()
    with scripted_model() as url:
        for form in options.forms.split(","):
            small, large = (peak_mib(form, rows, url) for rows in (options.rows // 10, options.rows))
            print(f"{form:8} large over small: {large / small:.2f}", flush=True)


if __name__ == "__main__":
    main()
