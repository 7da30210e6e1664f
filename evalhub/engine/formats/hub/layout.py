"""Which of a data set's files make up each config and split, by its card or else by the files' names."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten

CARD = "README.md"
DEFAULT = "default"
ENDINGS = (".parquet", ".arrow", ".feather", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".yaml", ".yml")
"""The endings of data files. Of the same rows in several formats, the earliest here is read."""
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    "dev": "dev",
    **dict.fromkeys(("test", "testing", "eval"), "test"),
}
"""Words in a path that name a split, in falling order of certainty."""
MAX_FILES = 10_000
_NOT_DATA = re.compile(r"(?:dataset_infos?|dataset_dict|state|eval)\.(?:json|yaml)|cache-\w+\.arrow")
_SHARD = re.compile(r"(.+?)-\d{5}-of-\d{5}.*")
_FRONT_MATTER = re.compile(r"\ufeff?\s*---\s*\n(.*?)\n---", re.DOTALL)

Splits = dict[str, list[str]]
"""Split -> its files, in order."""


class Card:
    """What a data set's README.md says of its files. A part that is malformed says nothing."""

    def __init__(self, path: Path | None = None) -> None:
        found = _FRONT_MATTER.match(path.read_text("utf-8", "replace")) if path and path.is_file() else None
        try:
            # The base loader keeps a config such as "no" or "2024" as text.
            head = yaml.load(found[1], yaml.BaseLoader) if found else {}
        except (yaml.YAMLError, RecursionError):
            head = {}
        self._head: dict[str, Any] = head if isinstance(head, dict) else {}
        self._configs = {str(each.get("config_name", DEFAULT)): each for each in _objects(self._head.get("configs"))}
        marked = (name for name, each in self._configs.items() if each.get("default") in ("true", "True"))
        self.default = next(marked, "")

    def configs(self, names: Collection[str]) -> dict[str, Splits]:
        """Each of its configs that has files among `names`."""
        found = {name: _card_splits(config, names) for name, config in self._configs.items()}
        return {name: splits for name, splits in found.items() if splits}

    def labels(self, config: str) -> dict[str, list[str]]:
        """For each ClassLabel column of a config, its classes' names."""
        labels = {}
        for info in _objects(self._head.get("dataset_info")):
            for feature in _objects(info.get("features")) if info.get("config_name", config) == config else ():
                for label in _objects([each.get("class_label") for each in _objects(feature.get("dtype"))]):
                    names = list(names.values()) if isinstance(names := label.get("names"), dict) else names
                    if isinstance(names, list) and all(isinstance(name, str) for name in names):
                        labels[str(feature.get("name"))] = names
        return labels


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _card_splits(config: dict[str, Any], names: Collection[str]) -> Splits:
    folder, given = str(config.get("data_dir", "")), config.get("data_files")
    if not given:
        return _by_split(matching(names, f"{folder}/**"))
    if listed := [each for each in _objects(given) if "split" in each]:
        given = {str(each["split"]): each.get("path") for each in listed}
    splits = {
        split: [
            name
            for pattern in (patterns if isinstance(patterns, list) else [patterns])
            if isinstance(pattern, str)
            for name in matching(names, f"{folder}/{pattern}")
        ]
        for split, patterns in (given if isinstance(given, dict) else {"train": given}).items()
    }
    return {split: list(dict.fromkeys(files)) for split, files in splits.items() if files}


def matching(names: Iterable[str], pattern: str) -> list[str]:
    """The paths that a pattern matches, in order. `*` stays inside a folder, and `**` does not."""
    parts = PurePosixPath(pattern.lstrip("/")).parts
    whole, is_deep = "/".join(parts).replace("**/", "**"), "**" in pattern
    return sorted(name for name in names if fnmatchcase(name, whole) and (is_deep or name.count("/") == len(parts) - 1))


def data_files(names: Iterable[str]) -> list[str]:
    """The paths that may hold rows."""
    shown = (name for name in names if not re.search(r"(?:^|/)(?:\.|__|~\$)", name))
    return sorted(name for name in shown if ending(name) in ENDINGS and not _NOT_DATA.fullmatch(_base(name)))


def files_under(folder: Path) -> list[str]:
    """A folder's data files, as paths inside it."""
    names = data_files(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    if len(names) > MAX_FILES:
        raise InputError(f"The folder {folder} has over {MAX_FILES:,} data files. Name the one that has the rows.")
    return names


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def ending(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def stem(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", name)).stem


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def names_in(name: str) -> list[str]:
    """A file's stem, then the folders above it, from the nearest."""
    return [stem(name), *reversed(name.split("/")[:-1])]


def split_of(name: str) -> str:
    """The split that a file's path names, or ""."""
    found = (split for part in names_in(name) for word, split in SPLITS.items() if word in words(part))
    return next(found, "")


def in_one_format(names: Iterable[str]) -> list[str]:
    """The files in order, without those that differ from another only in their format."""
    best: dict[tuple[str, ...], str] = {}
    for name in sorted(names, key=lambda name: (ENDINGS.index(ending(name)), name)):
        best.setdefault(tuple(names_in(name)), name)
    return sorted(best.values(), key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))


def _own_split(name: str) -> tuple[str, int]:
    """A file's split as its data set spells it, and how many of the nearest folders only say that."""
    own, *folders = names_in(name)
    shard = _SHARD.fullmatch(own)
    if folders and (own.isdigit() or (shard and shard[1] == "data" and ending(name) == ".arrow")):
        return ("", 1) if folders[0] == "data" else (folders[0], 1)  # the Hub's own conversion, or `save_to_disk`
    if shard and folders == ["data"]:
        return shard[1], 0
    return split_of(name), int(bool(folders) and folders[0].casefold() in SPLITS)


def _by_split(names: Iterable[str]) -> Splits:
    splits: Splits = {}
    for name in in_one_format(names):
        splits.setdefault(_own_split(name)[0], []).append(name)
    unnamed = splits.pop("", [])
    return splits or ({"train": unnamed} if unnamed else {})


def configs_by_name(names: Iterable[str]) -> dict[str, Splits]:
    """Configs and splits of files that no card describes. A folder is a config, and so is a file that stands alone."""
    grouped: dict[str, list[str]] = {}
    for name in names:
        folders = names_in(name)[1 + _own_split(name)[1] :]
        grouped.setdefault("/".join(each for each in reversed(folders) if each != "data") or DEFAULT, []).append(name)
    loose = grouped.get(DEFAULT, [])
    if not any(_own_split(name)[0] for name in loose) and len({re.sub(r"\d{3,}", "", stem(n)) for n in loose}) > 1:
        for name in grouped.pop(DEFAULT):
            grouped.setdefault(stem(name), []).append(name)
    return {config: _by_split(files) for config, files in grouped.items()}


def chosen(kind: str, wanted: str, offered: Collection[str], usual: Iterable[str], owner: str) -> str:
    """The config or split that was asked for, or else the only one, or the first of the `usual` that is offered."""
    same = [name for name in offered if SPLITS.get(name, name.casefold()) == SPLITS.get(wanted, wanted.casefold())]
    if wanted in offered or same:
        return wanted if wanted in offered else same[0]
    if not wanted and (found := [name for name in (offered if len(offered) == 1 else usual) if name in offered]):
        return found[0]
    problem = f'has no {kind} "{shorten(wanted, 60)}"' if wanted else f"has several {kind}s"
    raise InputError(f"{owner} {problem}. Choose one (--{kind}) from: {shorten(', '.join(offered), 1500)}.")


def chosen_config(wanted: str, offered: Collection[str], card: Card, owner: str) -> str:
    return chosen("config", wanted, offered, (card.default, DEFAULT, "main", "all"), owner)
