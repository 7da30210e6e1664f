"""A benchmark file: where its rows are, which column is which, and its protocol. Also the files that are shipped."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from evalhub.engine.benchmarks.protocol import BENCHMARK, HUB, Protocol
from evalhub.engine.benchmarks.shapes import SHAPES
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.options import Options
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.columns import INPUTS, KNOWN_IN_SUITES
from evalhub.engine.formats.tables import Source, column_key, read_table

KEY = "benchmark"
"""A benchmark file's one top-level key. No suite file can have it alone, since a suite needs rows or an input."""
EACH_SUBSET = "{subset}"
MAX_DEFINITION_BYTES = 1024 * 1024
_SHIPPED = Path(__file__).with_name("shipped")
_HAS_KEY = re.compile(rb"""(?:^|[\n\r{,]|\xef\xbb\xbf)\s*["']?benchmark["']?\s*:\s*(?:[{#\n\r]|$)""")


class DataSource(Options):
    """Where a benchmark's rows are. `{subset}` in `config`, `files`, `url` or `answers` stands for each subset."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    hub: str = Field(default="", max_length=200)
    """A data set on the Hugging Face Hub, as OWNER/NAME."""
    revision: str = ""
    config: str = ""
    files: str = ""
    """A pattern for the rows' files in that data set, in place of a config."""
    split: str = ""
    examples: str = ""
    """The development split, from which few-shot examples come."""
    path: str = ""
    """A file or folder, relative to the benchmark file. Only the command line and Python open it."""
    url: str = ""
    """A file's address. Only a shipped benchmark may have one."""
    answers: str = ""
    """The address of a second file, with the targets."""
    parts: dict[str, "DataSource"] = Field(default_factory=dict)
    """Subset -> its source, where each subset is a data set of its own."""

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if sum(map(bool, (self.hub, self.path, self.url, self.parts))) != 1:
            raise ValueError('it needs exactly one of "hub" (OWNER/NAME), "path" and "parts"')
        if self.hub and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.hub):
            raise ValueError(f'"{self.hub}" should be like OWNER/NAME. A commit goes under "revision"')
        if not all(part.hub for part in self.parts.values()):
            raise ValueError('each of its parts needs a "hub"')
        return self

    def __str__(self) -> str:
        if self.hub:
            revision = self.revision[:7] if re.fullmatch("[0-9a-f]{40}", self.revision) else self.revision
            return f"hf:{self.hub}{revision and '@'}{revision}"
        return self.path or self.url or ", ".join(map(str, self.parts.values()))


class Columns(Options):
    """Which column is which. "a|b" is the first of the two that a row has, and "a.b" a key of an object."""

    input: str
    target: str = ""
    target_is: Literal["", "index0", "index1", "letter", "text"] = ""
    """How a target names an option."""
    choices: str | list[str] = ""
    """One column with a list of options, or a column for each."""
    wrong_answers: list[str] = Field(default_factory=list)
    """Columns with the wrong options, where the target is the right one's text."""
    context: str = ""
    """A passage that goes before the question."""
    images: list[str] = Field(default_factory=list)
    rubric: str = ""
    tools: str = ""
    id: str = ""
    subset: str = ""
    cluster: str = ""
    """A column whose value rows share if they are not independent, or "row_number", which counts in each subset."""
    tags: list[str] = Field(default_factory=list)
    reasoning: str = ""
    """An example's worked solution, which its reply shows before the answer."""
    keep: list[str] = Field(default_factory=list)
    """Columns to keep as metadata, besides those that a prompt places."""
    needs: list[str] = Field(default_factory=list)
    """Columns that are kept too, and that the data must have, as the grader reads them."""


class Tokens(Options):
    """A typical row's tokens under the default protocol, for an estimate of cost before any download."""

    input: int = Field(ge=0)
    output: int = Field(ge=0)


class Benchmark(Protocol):
    """A benchmark file's content."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    name: str = Field(max_length=100)
    title: str = ""
    description: str = ""
    source: DataSource
    columns: Columns | None = None
    """Without them, the rows are read as those of any suite file."""
    shape: str = ""
    """The name of code that mends one published data set's rows: a key of `shapes.SHAPES`."""
    ids: tuple[int, int] | None = None
    """The first and last id of the rows to run, in a file that holds every split and so has ids on both sides."""
    example_ids: tuple[int, int] | None = None
    """The first and last id of the examples, in that file or in the development split."""
    reply: str = "Answer: {target}"
    """How an example's reply ends, after its reasoning."""
    size: int | None = Field(default=None, ge=1)
    """How many rows were published."""
    subsets: list[str] = Field(default_factory=list)
    subset_prompts: dict[str, str] = Field(default_factory=dict)
    """Subset -> the text that a prompt places as {subset_prompt}. Under "default" is that of any other subset."""
    tokens: Tokens | None = None
    licence: str = ""
    citation: str = ""
    for_training: bool = True

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise ValueError(f'the name "{self.name}" should be letters, digits and hyphens, as in my-quiz')
        if self.shape and self.shape not in SHAPES:
            raise ValueError(f'"{shorten(self.shape, 60)}" is not a shape. Choose from: {", ".join(SHAPES)}')
        if EACH_SUBSET in self.source.config + self.source.files and not self.subsets:
            raise ValueError(f'the source has {EACH_SUBSET} in it, so "subsets" must list their names')
        return self

    @property
    def has_tasks(self) -> bool:
        """Whether its data is task folders, which is so if their tests grade it."""
        return self.grader == "verifier"


def shipped_names() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yaml"))


def is_fetched(reference: str) -> bool:
    """Whether a suite's reference names a shipped benchmark or a data set on the Hub."""
    return reference.startswith((HUB, BENCHMARK)) or reference in shipped_names()


@cache
def shipped(name: str) -> Benchmark:
    if name not in (names := shipped_names()):
        raise NotFoundError(f'"{shorten(name, 60)}" is not a benchmark. Choose from: {", ".join(names)}.')
    return Benchmark.parse(_document(Source.from_path(_SHIPPED / f"{name}.yaml"))[KEY])


def read_benchmark(source: Source) -> Benchmark | None:
    """The benchmark that a user's file defines, or None if the file is a suite."""
    if source.suffix in (".csv", ".tsv", ".xlsx") or not _HAS_KEY.search(source.start.replace(b"\0", b"")):
        return None
    if (source.path.stat().st_size if source.path else len(source.data)) > MAX_DEFINITION_BYTES:
        return None
    try:
        document = _document(source)
    except InputError as error:
        if "--encoding" in str(error):  # it may be a suite, whose reader can be told the encoding
            return None
        raise
    if KEY not in document:
        return None
    if not isinstance(document[KEY], dict | None) or {*map(column_key, document)} & (INPUTS | KNOWN_IN_SUITES):
        return None
    if stray := [name for name in document if name != KEY]:
        raise InputError(f'{source.name}: "{shorten(stray[0], 60)}" is outside "{KEY}". Indent it as the others are.')
    try:
        return Benchmark.parse({"name": re.sub(r"[^\w.-]+", "-", source.stem).strip("-.")} | (document[KEY] or {}))
    except InputError as error:
        raise InputError(f"{source.name} is not a valid benchmark file. {error}") from None


def _document(source: Source) -> dict[str, Any]:
    """A file's one object, or an empty one if it holds rows."""
    table = read_table(source, KNOWN_IN_SUITES)
    is_one = len(table.records) == 1 and not table.head and isinstance(table.records[0].values, dict)
    return table.records[0].values if is_one else {}
