"""Reads a benchmark's data into plain rows, with nothing of its prompt in them, and likewise its examples."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from evalhub.engine.benchmarks import columns as by_columns
from evalhub.engine.benchmarks.columns import ROW_NUMBER, cell
from evalhub.engine.benchmarks.definition import Benchmark
from evalhub.engine.benchmarks.files import DataFile, Found, local_files, published_files
from evalhub.engine.benchmarks.protocol import MAX_SHOTS, REPLY, SUBSET
from evalhub.engine.benchmarks.shapes import SHAPES
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import as_text, plural, shorten
from evalhub.engine.formats.columns import KNOWN, KNOWN_IN_SUITES
from evalhub.engine.formats.hub.layout import split_of
from evalhub.engine.formats.hub.suites import place_in, source_of
from evalhub.engine.formats.images.cells import WAY_OUT
from evalhub.engine.formats.images.files import ImageFiles
from evalhub.engine.formats.rows import found_columns, keyed, naming
from evalhub.engine.formats.shape import Values
from evalhub.engine.formats.spool import Spool
from evalhub.engine.formats.suites import SuiteFile, suite_from
from evalhub.engine.formats.tables import Record, Source, Table, column_key
from evalhub.engine.formats.tables.reader import open_table, spooled
from evalhub.engine.formats.turns import AS_TURNS
from evalhub.engine.formats.values import label

SUBSET_PROMPT = "subset_prompt"


@dataclass(slots=True)
class LoadedBenchmark:
    rows: SuiteFile
    examples: SuiteFile | None
    source: str
    """The data set and its commit, or the name of the local copy."""


class _MisfitError(InputError):
    """A file holds something other than the benchmark's rows."""


def load_benchmark(
    benchmark: Benchmark,
    data: Path | None = None,
    use_token: bool = True,
    image_files: ImageFiles | None = None,
    skip_unsupported: bool = False,
) -> LoadedBenchmark:
    """Read a benchmark's published data, or the local copy `data`. A path that its file names is never opened.

    `image_files` gives the images that the copy's rows name, in the place of its folder.
    """
    if benchmark.has_tasks:
        from evalhub.engine.benchmarks.tasks import load_tasks  # other benchmarks are read sooner without it

        tasks = load_tasks(benchmark, data, skip_unsupported)
        tasks.notes += _on_size(benchmark, tasks.source, len(tasks.rows))
        return LoadedBenchmark(tasks, None, tasks.source)
    found = local_files(benchmark, data) if data else published_files(benchmark, use_token)
    reader = _first_that_fits(benchmark, found.rows, found.source, are_examples=False)
    rows = reader.suite(found, image_files)
    if benchmark.columns and benchmark.columns.target and all(row.scenario.target is None for row in rows.rows):
        raise InputError(f"{found.source} has no answers, as a test split may not. Use the split that has them.")
    if data and data.is_dir():
        names = shorten(", ".join(os.path.relpath(path, data) for path in reader.paths), 200)
        rows.notes.insert(0, f"Read {plural(len(reader.paths), 'file')} of {found.source}: {names}.")
    rows.notes += _on_size(benchmark, found.source, len(rows.rows))
    if benchmark.subsets and reader.counts[""]:
        rows.notes.append(f"{plural(reader.counts[''], 'row')} came with no subset, in a column or in a file's name.")
    if benchmark.columns and benchmark.columns.images and not any(row.scenario.images for row in rows.rows):
        rows.notes.append('No row has an image, as in a column "image_1", so the model is NOT sent any.')
    others = [[file for file in group if file.path not in reader.paths] for group in found.examples]
    others += [reader.whole_files] * bool(reader.whole_files and benchmark.example_ids)
    try:
        examples = _first_that_fits(benchmark, others, found.source, are_examples=True).suite(found, image_files)
    except _MisfitError as error:
        examples = None
        rows.notes += [f"There are no examples for few-shot prompts. {error}"] * any(others)
    return LoadedBenchmark(rows, examples, found.source)


def _on_size(benchmark: Benchmark, source: str, size: int) -> list[str]:
    if not benchmark.size or size == benchmark.size:
        return []
    published = f"{benchmark.title or benchmark.name} has {benchmark.size:,} as published"
    return [f"{source} has {plural(size, 'row')}, and {published}, so the scores may not compare."]


def _first_that_fits(benchmark: Benchmark, groups: list[list[DataFile]], name: str, *, are_examples: bool) -> "_Reader":
    misfits: list[InputError] = []
    for group in groups:
        if (reader := _Reader(benchmark, group, are_examples)).table.records:
            return reader
        misfits += reader.misfits
    raise _MisfitError(str(misfits[0]) if misfits else f"{name} has no rows.")


class _Reader:
    """Reads those of some files that have the benchmark's columns into one table, and makes a suite of that."""

    def __init__(self, benchmark: Benchmark, files: list[DataFile], are_examples: bool) -> None:
        self._benchmark, self._columns, self._are_examples = benchmark, benchmark.columns, are_examples
        self._kept = by_columns.kept_columns(benchmark, benchmark.columns) if benchmark.columns else []
        self._spellings = {column_key(name): name for name in benchmark.subsets}
        self.counts, self._ids = Counter[str](), Counter[str]()
        self._extras: list[tuple[str, str]] = []
        """Each row's subset, and an example's reasoning."""
        self._seen: dict[int, Path] = {}
        self.paths: list[Path] = []
        self.whole_files: list[DataFile] = []
        """The files that hold every split."""
        self.misfits: list[InputError] = []
        self.table = Table([], "JSON")
        self.table.records = spooled(record for file in files for record in self._records(file, len(files) > 1))

    def _records(self, file: DataFile, is_one_of_several: bool) -> Iterator[Record]:
        source, answers = Source(file.path.name, b""), _answers_in(file.answers)
        try:
            table, records = open_table(file.path, by_columns.header_names(self._columns))
            if not (first := next(records, None)):
                raise _MisfitError(f"{source.name} has no rows.")
            self._check(source, first, self._values(source, first, answers))
        except InputError as error:
            # A damaged file that is named as a part of the data must not be passed over as a stray one is.
            if (file.subset or split_of(file.path.name)) and not isinstance(error, _MisfitError):
                raise
            self.misfits.append(error)
            self.table.notes += [f"Passed over: {error}"] * bool(file.subset or split_of(file.path.name))
            return
        self.paths.append(file.path)
        self.table.format = table.format
        self.table.notes += [note for note in table.notes if note not in self.table.notes]
        earlier: list[Path] = []
        start = len(self._extras)
        for record in self._of_this_split(file, source, chain([first], records)):
            values = self._values(source, record, answers)
            with naming(source, record.place):
                subset = label(cell(values, self._columns.subset) if self._columns else None) or file.subset
                subset = self._spellings.get(column_key(subset), subset)
                if self._are_examples and self.counts[subset] >= MAX_SHOTS:
                    if not subset or subset == file.subset:
                        break
                    continue
                if (row := self._row(values, subset, record)) is None:
                    continue
            if is_one_of_several and (other := self._seen.setdefault(_task_hash(row), file.path)) != file.path:
                earlier.append(other)
            yield replace(record, place=place_in(file.path, record) if is_one_of_several else record.place, values=row)
        if len(earlier) * 2 > len(self._extras) - start and not self._are_examples:
            raise InputError(
                f"{earlier[0]} and {file.path} hold the same rows. Give --data one file, or a folder inside."
            )

    def _of_this_split(self, file: DataFile, source: Source, records: Iterable[Record]) -> Iterable[Record]:
        """The records within the benchmark's range of ids, if the file has ids on both sides of it."""
        wanted = self._benchmark.example_ids if self._are_examples else self._benchmark.ids
        if not wanted or not self._columns:
            return records
        records = list(records)
        ids = [as_text(cell(keyed(source, each), self._columns.id)).strip() for each in records]
        if not all(re.fullmatch("[0-9]{1,18}", each) for each in ids):
            return records
        inside = [each for each, number in zip(records, ids, strict=True) if wanted[0] <= int(number) <= wanted[1]]
        if self._are_examples:
            return inside if inside or _surround(ids, self._benchmark.ids) else records
        if not inside or not _surround(ids, wanted):
            return records
        self.whole_files.append(file)
        self.table.notes.append(f"{source.name} holds every split, so only the ids {wanted[0]} to {wanted[1]} are run.")
        return inside

    def _values(self, source: Source, record: Record, answers: dict[str, Values]) -> Values:
        values = keyed(source, record)
        values = answers.get(as_text(values.get("id")), {}) | values if answers else values
        with naming(source, record.place):
            return values | SHAPES[self._benchmark.shape](values) if self._benchmark.shape else values

    def _check(self, source: Source, record: Record, values: Values) -> None:
        if self._columns:
            missing = by_columns.missing_columns(self._columns, values)
        else:
            missing = [] if values.keys() & KNOWN_IN_SUITES else ["input"]
        if missing:
            listed = ", ".join(f'"{name}"' for name in missing)
            beside = " Keep its file of answers beside it." * bool(self._benchmark.source.answers)
            raise _MisfitError(
                f"{source.name} lacks {listed}, which {self._benchmark.name} needs. {found_columns(record)}{beside}"
            )

    def _row(self, values: Values, subset: str, record: Record) -> Values | None:
        """A record under the suite reader's names, or None for an example that is of no use."""
        row, reasoning, number = record.values, "", self.counts[subset] + 1
        if columns := self._columns:
            row = by_columns.renamed(columns, {ROW_NUMBER: number} | values, self._kept)
            if self._are_examples:
                # One example of a passage is enough, where a split has dozens in a row.
                cluster = f"{subset}\0{row['cluster']}"
                if row["target"] in (None, []) or (row["cluster"] and self._ids[cluster]):
                    return None
                self._ids[cluster] += 1
                reasoning = as_text(cell(values, columns.reasoning)).strip()
            name = label(cell(values, columns.id)) or f"{subset}{subset and '/'}{number}"
            self._ids[name] += 1
            row["id"] = name if self._ids[name] == 1 else f"{name}#{self._ids[name]}"
        self.counts[subset] += 1
        self._extras.append((subset, reasoning))
        return row

    def suite(self, found: Found, image_files: ImageFiles | None) -> SuiteFile:
        benchmark, table = self._benchmark, self.table
        # A cell's lists are parsed by now, and a target that only looks like one stays text.
        renamed = replace(table, format="JSON") if self._columns else table
        source = source_of(found.source, self.paths, found.folder, image_files)
        try:
            suite = suite_from(source, renamed, by_columns.read_options(self._columns))
        except InputError as error:  # a benchmark takes no --column
            raise InputError(str(error).partition(f" {WAY_OUT}")[0]) from None
        return replace(
            suite,
            name=benchmark.name,
            format=table.format,
            rows=Spool(self._finished(row, *extras) for row, extras in zip(suite.rows, self._extras, strict=True)),
            description=benchmark.description,
            grader=benchmark.grader or suite.grader,
            notes=[note for note in suite.notes if not (self._columns and _is_about_columns(note))],
            for_training=benchmark.for_training,
        )

    def _finished(self, row: Row, subset: str, reasoning: str) -> Row:
        metadata = {name: value for name, value in row.metadata.items() if name != "choices" or not self._columns}
        if prompts := self._benchmark.subset_prompts:
            metadata[SUBSET_PROMPT] = prompts.get(subset, prompts.get("default", ""))
        if self._are_examples:
            ending = self._benchmark.reply.replace("{target}", _shown(row.scenario.target))
            metadata[REPLY] = f"{reasoning}\n{ending}".lstrip()
        return replace(row, tags=[SUBSET + subset] * bool(subset) + row.tags, metadata=metadata)


def _surround(ids: list[str], bounds: tuple[int, int] | None) -> bool:
    return bounds is not None and min(map(int, ids)) < bounds[0] and max(map(int, ids)) > bounds[1]


def _task_hash(row: Values) -> int:
    return hash(repr([value for name, value in row.items() if name not in ("id", "cluster", "tags")]))


def _shown(target: Any) -> str:
    """A target as an example's reply gives it: the first of several accepted ones, with its spans joined."""
    first = target[0] if isinstance(target, list) and target else target
    return "; ".join(map(as_text, first)) if isinstance(first, list) else as_text(first)


def _answers_in(path: Path | None) -> dict[str, Values]:
    """The records of a file of answers, by their ids."""
    if not path:
        return {}
    found = (keyed(Source(path.name, b""), record) for record in open_table(path, KNOWN)[1])
    return {as_text(values.get("id")): values for values in found}


def _is_about_columns(note: str) -> bool:
    """Whether a reader's note is about how it took the columns, which a benchmark file has settled."""
    return "--column" in note or note == AS_TURNS.format("input")
