"""Finds the files of a benchmark's rows and examples: on the Hub, at an address, or in a local copy."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalhub.engine.benchmarks.definition import EACH_SUBSET, Benchmark, DataSource, shipped, shipped_names
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.hub import layout
from evalhub.engine.formats.hub.download import Snapshot, download_url, with_snapshot
from evalhub.engine.formats.hub.layout import CARD, DEFAULT, SPLITS, Card, names_in, split_of, words
from evalhub.engine.formats.suites import answers_beside

WAY_OUT = "Or give a local copy of its rows: --data FILE_OR_FOLDER."
_FILLERS = {*SPLITS, "data", "of", "v"}
Named = dict[str, str]
"""Files, as paths inside a data set, each with the subset that its place there gives it, or ""."""


@dataclass(frozen=True, slots=True)
class DataFile:
    path: Path
    subset: str = ""
    answers: Path | None = None


@dataclass(slots=True)
class Found:
    source: str
    """What a run records of where its rows came from."""
    rows: list[list[DataFile]]
    """Groups of files, the likeliest first. The rows are those of the first group that has the columns."""
    examples: list[list[DataFile]] = field(default_factory=list)
    folder: Path | None = None
    """A local copy's folder, in which its rows may name images."""


def published_files(benchmark: Benchmark, use_token: bool) -> Found:
    """Download whatever is not yet on this machine."""
    source = benchmark.source
    if source.path:
        raise InputError(f'{benchmark.name} has its rows in "{source.path}". Give that with --data.')
    if source.url:
        return _from_addresses(benchmark)
    if source.hub:
        return _from_hub(benchmark, source, use_token)
    parts = {subset: _from_hub(benchmark, part, use_token) for subset, part in source.parts.items()}
    rows, examples = (
        [replace(file, subset=subset) for subset, part in parts.items() for group in pick(part) for file in group]
        for pick in (lambda part: part.rows, lambda part: part.examples)
    )
    return Found(", ".join(part.source for part in parts.values()), [rows], [examples])


def _from_addresses(benchmark: Benchmark) -> Found:
    source = benchmark.source
    if not any(shipped(name).source == source for name in shipped_names()):
        raise InputError(
            f'{benchmark.name}: only a shipped benchmark may have a "url". Download it, and give its "path".'
        )

    def fetch(url: str, subset: str) -> Path:
        return download_url(url.replace(EACH_SUBSET, subset), WAY_OUT)

    subsets = benchmark.subsets if EACH_SUBSET in source.url else [""]
    files = [
        DataFile(fetch(source.url, each), each, fetch(source.answers, each) if source.answers else None)
        for each in subsets
    ]
    return Found(source.url, [files])


def _from_hub(benchmark: Benchmark, source: DataSource, use_token: bool) -> Found:
    def fetch(snapshot: Snapshot) -> Found:
        finder = _Finder(benchmark, source, snapshot.names, snapshot.card)
        configs = snapshot.card.configs(snapshot.names) or layout.configs_by_name(snapshot.names)
        if len(configs) > 1 and not source.files and EACH_SUBSET not in source.config:
            try:
                config = layout.chosen_config(source.config, configs, snapshot.card, f"hf:{snapshot.repo}")
            except InputError as error:  # a benchmark takes no --config
                advice = str(error).replace("--config", '"config" in a benchmark file')
                raise InputError(f"{advice} {WAY_OUT}") from None
            finder = _Finder(benchmark, source.model_copy(update={"config": config}), snapshot.names, snapshot.card)
        if not (rows := next(filter(None, finder.rows(exactly=True)), {})):
            wanted = f'"{source.files}"' if source.files else f'of the split "{source.split or "test"}"'
            listed = shorten(", ".join(snapshot.names), 300)
            raise InputError(f"hf:{snapshot} has no file {wanted}. It has: {listed}. {WAY_OUT}")
        examples = next(filter(None, finder.examples()[:1]), {})
        paths = dict(zip(names := [*rows, *examples], snapshot.download(names), strict=True))
        files = [[DataFile(paths[name], subset) for name, subset in each.items()] for each in (rows, examples)]
        return Found(f"hf:{snapshot}", files[:1], files[1:])

    return with_snapshot(source.hub, source.revision, use_token, WAY_OUT, fetch, as_published=bool(source.files))


def local_files(benchmark: Benchmark, data: Path) -> Found:
    if not data.exists():
        raise InputError(f"There is no file or folder {data}.")
    top = data.absolute() if data.name not in ("", "..") else data.resolve()

    def files(named: Named, folder: Path) -> list[DataFile]:
        return [
            DataFile(path, subset or subset_in(benchmark, [folder.name], exactly=True), answers_beside(path))
            for name, subset in named.items()
            for path in [folder / name]
        ]

    if not top.is_dir():
        return Found(
            top.name, [files({top.name: subset_in(benchmark, [layout.stem(top.name)])}, top.parent)], [], top.parent
        )
    names = layout.files_under(top)
    names = [name for name in names if not re.search(r"(?:^|/)possible_answer/|\.answers\.", name)] or names
    if benchmark.ids:  # a file of its very name holds every split, and one beside it is another version
        names = [name for name in names if layout.stem(name) == benchmark.name] or names
    if not names:
        raise InputError(f"The folder {data} has no data file: none ends in {', '.join(layout.ENDINGS)}.")
    finder = _Finder(benchmark, benchmark.source, names, Card(top / CARD))
    if not (rows := [files(each, top) for each in finder.rows(exactly=False) if each]):
        raise InputError(
            f'The folder {data} has no file of the split "{benchmark.source.split or "test"}". '
            f"To run another, name its file: {shorten(', '.join(names), 200)}."
        )
    return Found(top.name, rows, [files(each, top) for each in finder.examples() if each], top)


def subset_in(benchmark: Benchmark, names: Iterable[str], *, exactly: bool = False) -> str:
    """The subset that the name of a file or folder gives. With `exactly`, it may say little else, as in mgsm_de."""
    known = sorted([*benchmark.subsets, *benchmark.source.parts], key=len, reverse=True)
    spellings = [(each, words(each)) for each in known]
    spellings += [(each, [each[2:]]) for each in known if re.fullmatch(r"20\d\d", each)]  # as in aime25
    for name in names:
        found = [(subset, spelled) for subset, spelled in spellings if _has_words(name, spelled)]
        if not found:
            continue
        subset, longest = found[0]
        is_alone = all(other == subset or set(spelled) <= set(longest) for other, spelled in found)
        if is_alone and (not exactly or _says_only(name, [*longest, *words(benchmark.name)])):
            return subset
    return ""


def _says_only(name: str, wanted: Sequence[str]) -> bool:
    return all(word in wanted or word in _FILLERS or word.isdigit() for word in words(name))


def _names_config(path: str, config: list[str]) -> bool:
    """Whether a path names a config. One word, such as "all", is also in a name like all_results.json by chance."""
    return any(_has_words(name, config) and (len(config) > 1 or _says_only(name, config)) for name in names_in(path))


def _has_words(name: str, wanted: Sequence[str]) -> bool:
    return f" {' '.join(wanted)} " in f" {' '.join(words(name))} "


class _Finder:
    """Chooses among a data set's files, by its card where that has the config, and otherwise by their names."""

    def __init__(self, benchmark: Benchmark, source: DataSource, names: list[str], card: Card) -> None:
        self._benchmark, self._source, self._all = benchmark, source, layout.in_one_format(names)
        configs = card.configs(names)
        config = source.config or card.default or (next(iter(configs)) if len(configs) == 1 else DEFAULT)
        self._listed = [(subset, configs[name]) for subset, name in self._for_each(config) if name in configs]
        in_config = (name for name in self._all if _names_config(name, words(config)))
        self._names = (list(in_config) if EACH_SUBSET not in config else []) or self._all

    def _for_each(self, text: str) -> list[tuple[str, str]]:
        subsets = self._benchmark.subsets if EACH_SUBSET in text else [""]
        return [(subset, text.replace(EACH_SUBSET, subset)) for subset in subsets]

    def rows(self, *, exactly: bool) -> list[Named]:
        """Groups of files that may hold the rows. Unless `exactly`, a copy may have named them or its split anew."""
        source = self._source
        if source.parts:  # each has a split of its own
            return [self._named(self._all)]
        pattern = source.files or source.url.rpartition("/")[2]
        by_pattern = {
            name: subset
            for subset, each in self._for_each(pattern)
            for name in layout.matching(self._all, each if exactly else f"**/{each}")
            if pattern and (exactly or "*" in each or f"/{name}".endswith(f"/{each}"))
        }
        if exactly and pattern:
            return [by_pattern]
        splits = [source.split] if source.split else ["test", "validation"]
        groups = [by_pattern, *map(self._split, splits), self._named(n for n in self._names if not split_of(n))]
        if exactly and source.split:
            return groups
        others = ["test", "validation", "dev"] + ["train"] * (not source.split)
        return groups + [self._split(each) for each in others if each != SPLITS.get(source.examples)]

    def examples(self) -> list[Named]:
        """Groups of files that may hold the development split."""
        if not (split := self._source.examples):
            return []
        others = [each for each in ("dev", "validation", "train") if each != SPLITS.get(self._source.split)]
        return [self._split(each) for each in dict.fromkeys([split, *others])]

    def _split(self, split: str) -> Named:
        if self._listed:
            return {name: subset for subset, splits in self._listed for name in splits.get(split, ())}
        if split in SPLITS:
            found = [name for name in self._names if split_of(name) == SPLITS[split]]
        else:
            found = [name for name in self._names if any(_has_words(each, words(split)) for each in names_in(name))]
        # Beside test.jsonl, test_socratic.jsonl is something else.
        plain = {name.rpartition("/")[0] for name in found if layout.stem(name).casefold() == split}
        return self._named(
            name for name in found if name.rpartition("/")[0] not in plain or layout.stem(name).casefold() == split
        )

    def _named(self, names: Iterable[str]) -> Named:
        """The files with their subsets. Where some are plainly named for one, the others are not the benchmark's."""
        named = {name: subset_in(self._benchmark, names_in(name), exactly=True) for name in names}
        plain = {name: subset for name, subset in named.items() if subset}
        return plain or {name: subset_in(self._benchmark, names_in(name)) for name in named}
