"""The rows of a benchmark that is published as task folders, such as SWE-Bench Pro."""

import re
from dataclasses import replace
from pathlib import Path

from evalhub.engine.benchmarks.definition import Benchmark
from evalhub.engine.benchmarks.protocol import SUBSET
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.suites import SuiteFile
from evalhub.engine.formats.tasks.entries import Entry, OnDisk
from evalhub.engine.formats.tasks.files import MAX_TEXT_BYTES
from evalhub.engine.formats.tasks.finding import holds_tasks
from evalhub.engine.formats.tasks.sets import opened, tasks_in

SWE_BENCH_PRO = "swe-bench-pro"
HARD = "hard"
_HARD_LIST = "hard51_ids.txt"
_INSTANCE = re.compile(r"instance_[\w.-]+?__([\w.-]+?)-[0-9a-f]{40}")


def load_tasks(benchmark: Benchmark, data: Path | None, skip_unsupported: bool = False) -> SuiteFile:
    if not data or not holds_tasks(data):
        fault = f"{clean_text(data.name)} holds no task folder. " if data else ""
        raise InputError(f"{fault}{benchmark.title or benchmark.name} is run from its task folders. {_how(benchmark)}")
    with opened(clean_text(data.name), data) as (source, root):
        if benchmark.name != SWE_BENCH_PRO:
            suite = tasks_in(source, root, skip_unsupported)
        else:
            home = _folder_of_v2(root)
            suite = tasks_in(source, home.children["tasks"] if home else root, skip_unsupported)
            hard = _hard_ids(home or (OnDisk(data.resolve().parent) if data.is_dir() else root))
            suite.rows = [_with_subsets(row, hard) for row in suite.rows]
    is_for_training = benchmark.for_training and suite.for_training
    return replace(suite, name=benchmark.name, description=benchmark.description, for_training=is_for_training)


def _how(benchmark: Benchmark) -> str:
    if not (url := benchmark.source.url):
        return f"Download {benchmark.source}, and give its folder as --data."
    run = f"evalhub run {benchmark.name} --data {url.rpartition('/')[2]}"
    return f'Get them with "git clone --depth 1 {url}", and then: {run}'


def _folder_of_v2(folder: Entry) -> Entry | None:
    """The folder that has tasks/, in a copy of the repository. GitHub's zip file puts that in a folder of its own."""
    if len(folder.children) == 1 and "v2" in (only := next(iter(folder.children.values()))).children:
        folder = only
    folder = folder.children.get("v2", folder)
    return folder if "tasks" in folder.children else None


def _hard_ids(folder: Entry) -> set[str]:
    if not (listed := folder.children.get(_HARD_LIST)) or listed.kind != "file" or listed.size > MAX_TEXT_BYTES:
        return set()
    return set(listed.read().decode("utf-8-sig", "replace").split())


def _with_subsets(row: Row, hard: set[str]) -> Row:
    repository = [SUBSET + found[1]] if (found := _INSTANCE.match(row.id)) else []
    return replace(row, tags=list(dict.fromkeys([*repository, *[HARD] * (row.id in hard), *row.tags])))
