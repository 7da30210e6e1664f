"""The catalogue of benchmarks, and storing their rows from the Hugging Face Hub or from a local copy."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from evalhub.engine.benchmarks.definition import Benchmark, read_benchmark, shipped, shipped_names
from evalhub.engine.benchmarks.protocol import BENCHMARK, Protocol
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.providers.spec import Price
from evalhub.operations.base import InProject, Operation, Result, Route
from evalhub.operations.settings import HubChoice
from evalhub.operations.suites import StoredSuite
from evalhub.operations.uploads import File, Upload

MAX_DATA_FILES = 800
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


class CatalogueEntry(Result):
    name: str
    title: str
    description: str
    source: str
    size: int | None
    """Its published number of rows."""
    subsets: list[str]
    protocol: Protocol
    method: str
    """The protocol in a few words."""
    needs_judge: bool
    licence: str
    citation: str
    tokens: int | None
    """Roughly, for one whole run. A model's thinking and a judge are extra."""
    cost_usd: float | None
    """Of those tokens, at the price that was asked for."""
    suite: int | None
    """The suite that holds its rows, once they are stored."""


class Catalogue(Result):
    benchmarks: list[CatalogueEntry]


class ListBenchmarks(InProject, Operation[Catalogue]):
    """List the benchmarks that can be run by name, with their sizes, protocols and rough costs."""

    route = Route("GET benchmarks/", "runs.execution.catalogue:list_benchmarks")
    model: str = ""
    """Estimate each one's cost on this model: a stored one, or PROVIDER/NAME."""
    price: str = ""
    """Or at this price, in US dollars per million tokens."""

    @property
    def given_price(self) -> Price | None:
        return Price.parse(self.price) if self.price else None


class FetchSuite(HubChoice, ReadOptions, InProject, Operation[StoredSuite]):
    """Download a benchmark or a Hugging Face data set, unless that has been done, and store it as a suite."""

    route = Route("POST suites/fetch/", "runs.suites.benchmarks:fetch_suite", "researcher")
    reference: str = Field(min_length=1, max_length=400)
    """A benchmark's name, or hf:OWNER/NAME[@REVISION]."""


class StoreBenchmark(InProject, Operation[StoredSuite]):
    """Store a benchmark file of your own, or a benchmark's rows from a local copy. Run the suite that it returns."""

    route = Route("POST benchmarks/", "runs.suites.benchmarks:add_benchmark", "researcher", 201)
    name: str = Field(default="", max_length=200)
    """The benchmark that `data` is a copy of."""
    file: File | None = None
    """In place of a name, a benchmark file."""
    data: list[File] = Field(default=[], max_length=MAX_DATA_FILES)
    """A copy of the published rows, to read in place of the download."""
    path: list[str] = []
    """Each data file's path in its folder, since a form drops the folders from a file's name."""
    images: File | None = None
    """A zip file of the images that the rows name by path."""
    skip_unsupported: bool = False
    """Of a benchmark's coding tasks, leave out those that cannot be used."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.name) == bool(self.file) or not (self.file or self.data):
            raise ValueError('give a benchmark\'s "name" with its "data", or a benchmark "file"')
        if self.path and len(self.path) != len(self.data):
            raise ValueError('give a "path" for every "data" file, or for none')
        return self

    def known_benchmark(self) -> Benchmark | None:
        """None for one that only the server knows."""
        if self.file:
            return read_benchmark(self.file.source())
        return shipped(name) if (name := self.name.removeprefix(BENCHMARK)) in shipped_names() else None

    def _with_its_surroundings(self, file: Path) -> Self:
        """One file is sent with its file of answers, or under a name that has the subset which its folder names."""
        from evalhub.engine.benchmarks.files import local_files, subset_in  # slow to import

        if not (benchmark := self.known_benchmark()) or benchmark.has_tasks:
            return self
        [[found]], name = local_files(benchmark, file).rows, clean_text(file.name)
        if found.answers:
            paths = [f"{name}/{name}", f"{name}/possible_answer/{name}"]
            return self.model_copy(update={"data": [*self.data, Upload.at(found.answers)], "path": paths})
        is_unnamed = found.subset and not subset_in(benchmark, [name])
        return self.model_copy(update={"path": [f"{file.absolute().parent.name}_{name}"]}) if is_unnamed else self

    def for_sending(self) -> Self:
        """A folder is sent as its files, without those that are hidden, and if they are too many, without images."""
        if len(self.data) != 1 or self.path or not isinstance(folder := self.data[0].content, Path):
            return self
        if folder.is_dir() and (benchmark := self.known_benchmark()) and benchmark.has_tasks:
            from evalhub.engine.benchmarks.tasks import load_tasks

            return self.model_copy(
                update={"data": [Upload.of_tasks(load_tasks(benchmark, folder, self.skip_unsupported))]}
            )
        if not folder.is_dir():
            return self._with_its_surroundings(folder)
        inside = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
        if not (shown := [path for path in inside if not any(part.startswith(".") for part in path.parts)]):
            raise InputError(f"The folder {folder} has no files.")
        if len(shown) > MAX_DATA_FILES:  # those that the rows name then follow in a zip file
            shown = [path for path in shown if path.suffix.lower() not in _IMAGE_ENDINGS] or shown
        if len(shown) > MAX_DATA_FILES:
            raise InputError(f"{folder} has {len(shown):,} files, and a server takes at most {MAX_DATA_FILES} at once.")
        paths = [clean_text(f"{folder.resolve().name}/{path.as_posix()}") for path in shown]
        return self.model_copy(update={"data": [Upload.at(folder / path) for path in shown], "path": paths})
