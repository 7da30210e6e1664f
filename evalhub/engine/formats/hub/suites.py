"""One split of a data set as a suite, from the Hub or from a folder that `datasets` or the Hub's tools saved."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import maybe_json, shorten
from evalhub.engine.formats.hub.download import Snapshot, with_snapshot
from evalhub.engine.formats.hub.layout import CARD, Card, chosen, chosen_config, configs_by_name, ending, files_under
from evalhub.engine.formats.images.files import Folder, ImageFiles
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.suites import SuiteFile, known_columns, suite_from
from evalhub.engine.formats.tables import Record, Source, Table
from evalhub.engine.formats.tables.documents import class_name
from evalhub.engine.formats.tables.reader import open_table, spooled

_REFERENCE = re.compile(r"(?:hf:)?(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./-]*))?")
_USUAL_SPLITS = ("test", "validation", "dev", "eval")
_WAY_OUT = "Or download its file yourself, and run that."

Fetch = Callable[[Sequence[str]], list[Path]]


def hub_suite(
    reference: str, config: str = "", split: str = "", options: ReadOptions | None = None, use_token: bool = True
) -> SuiteFile:
    """The suite of `hf:OWNER/NAME[@REVISION]`."""
    if not (named := _REFERENCE.fullmatch(reference.strip())):
        raise InputError(f'"{shorten(reference, 100)}" should be like hf:OWNER/NAME or hf:OWNER/NAME@REVISION.')
    repo, revision = named.groups("")

    def read(snapshot: Snapshot) -> SuiteFile:
        suite = _split_suite(f"hf:{snapshot}", snapshot.names, snapshot.card, snapshot.download, config, split, options)
        return replace(suite, name=repo.partition("/")[2])

    return with_snapshot(repo, revision, use_token, _WAY_OUT, read)


def is_dataset(folder: Path) -> bool:
    """Whether a folder was written by `save_to_disk`, or has Parquet or Arrow files and no JSON or YAML suite."""
    kinds = {ending(name) for name in files_under(folder)}
    return bool(kinds & {".parquet", ".arrow", ".feather"}) and not kinds & {".json", ".jsonl", ".yaml", ".yml"}


def folder_suite(folder: Path, options: ReadOptions | None = None, answers: Source | None = None) -> SuiteFile:
    def paths(names: Sequence[str]) -> list[Path]:
        return [folder / name for name in names]

    name = folder.resolve().name
    try:
        suite = _split_suite(name, files_under(folder), Card(folder / CARD), paths, "", "", options, answers, folder)
    except InputError as error:  # a folder takes no --config or --split
        raise InputError(re.sub(r"Choose one \(--\w+\)", "Name the file or folder of one", str(error))) from None
    return replace(suite, name=name)


def _split_suite(
    owner: str,
    names: list[str],
    card: Card,
    fetch: Fetch,
    config: str,
    split: str,
    options: ReadOptions | None,
    answers: Source | None = None,
    folder: Path | None = None,
) -> SuiteFile:
    options, configs = options or ReadOptions(), card.configs(names) or configs_by_name(names)
    splits = configs[config := chosen_config(config, configs, card, owner)]

    def read(name: str) -> SuiteFile:
        paths = fetch(splits[name])
        suite = suite_from(
            source_of(owner, paths, folder), _joined(paths, options, card.labels(config)), options, answers
        )
        others = f" Its other splits: {', '.join(each for each in splits if each != name)}." * (len(splits) > 1)
        suite.notes.insert(0, f'Read the split "{name}" of the config "{config}" of {owner}.{others}')
        return suite

    suite = read(first := chosen("split", split, splits, _USUAL_SPLITS, owner))
    if split or first != "test" or "validation" not in splits or _has_answers(suite):
        return suite
    (other := read("validation")).notes.insert(1, 'The split "test" has no answers.')
    return other if _has_answers(other) else suite


def _has_answers(suite: SuiteFile) -> bool:
    return any(row.scenario.target is not None for row in suite.rows)


def _joined(paths: list[Path], options: ReadOptions, labels: dict[str, list[str]]) -> Table:
    """The records of a split's files as one table, with the names of the classes that the card lists."""
    tables: list[Table] = []

    def records() -> Iterator[Record]:
        for path in paths:
            table, found = open_table(path, known_columns(options), options.encoding, options.sheet)
            tables.append(table)
            for record in found:
                if isinstance(values := record.values, dict):
                    for name in labels.keys() & values.keys():
                        cell = maybe_json(values[name]) if table.has_cells else values[name]
                        values[name] = class_name(cell, labels[name]) if type(cell) is int else values[name]
                yield replace(record, place=place_in(path, record)) if len(paths) > 1 else record

    spool = spooled(records())
    return replace(tables[0], records=spool, notes=list(dict.fromkeys(note for each in tables for note in each.notes)))


def place_in(path: Path, record: Record) -> str:
    """A record's place among several files, short enough to be stored."""
    return f"{record.place} of {f'{path.parent.name}/{path.name}'[-24:]}"


def source_of(name: str, paths: list[Path], folder: Path | None, files: ImageFiles | None = None) -> Source:
    """A source that stands for some files. Their rows may name images by path if they lie together, inside `folder`.

    `files` gives the images in the place of that folder, by their paths inside it.
    """
    source, parents = Source(name, b""), {path.parent for path in paths}
    if folder and len(parents) == 1:
        inside, base = files or Folder(folder), parents.pop().relative_to(folder)
        source.image_files = lambda image: inside(posixpath.join(*base.parts, image))
    else:
        source.image_files = _no_images
    return source


def _no_images(name: str) -> bytes:
    raise ValueError("is a path, which is opened only beside a local file. Run one local file, with its images")
