"""Stores the rows of benchmarks and of Hugging Face data sets as suites, and finds them by name."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.benchmarks.definition import Benchmark, read_benchmark, shipped
from evalhub.engine.benchmarks.protocol import BENCHMARK, HUB
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import shorten
from evalhub.engine.formats.images.files import Archive, Folder, ImageFiles, no_files
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.operations.benchmarks import FetchSuite, StoreBenchmark
from evalhub.operations.suites import StoredSuite
from runs.jobs.caller import Caller
from runs.models import Suite
from runs.models.settings import protocol_of
from runs.suites.operations import suite_result
from runs.suites.storing import PART, STORING_TASKS, store_suite, suite_name, suites_here

SHIPPED, COPY, OWN = "shipped", "copy", "own"
"""A stored benchmark's origin: a shipped file with the published data, or with a local copy, or a user's file."""


def fetch_suite(request: FetchSuite, caller: Caller) -> StoredSuite:
    return suite_result(fetched(request, caller))


def fetched(request: FetchSuite, caller: Caller) -> Suite:
    """The suite of a data set or a shipped benchmark. A user's own suite keeps a name that a benchmark has too."""
    reference, options = request.reference.strip(), request.part(ReadOptions)
    if reference.startswith(HUB):
        from evalhub.engine.formats.hub import hub_suite  # the Hub's client is slow to import

        file = hub_suite(reference, request.config, request.split, options, _may_use_token(caller))
        name = " ".join(filter(None, [reference.replace("@", " at "), request.config, request.split]))
        stored = store_suite(file, shorten(name, 200), caller.user)
        stored.notes = file.notes
        return stored
    if request.config or request.split:
        raise InputError(f"--config and --split are for {HUB}OWNER/NAME. A benchmark has its own, and takes --subset.")
    if options != ReadOptions():
        raise InputError(f"{reference} names its own columns. To read them otherwise, write a benchmark file.")
    benchmark = shipped(name := reference.removeprefix(BENCHMARK))
    if name == reference and (own := _own_suite(name)):
        own.notes = [f"This is your stored suite of that name. For the benchmark, run {BENCHMARK}{name}."]
        return own
    return downloaded(benchmark) or _store(benchmark, SHIPPED, None, caller)


def downloaded(benchmark: Benchmark) -> Suite | None:
    """The suite that holds a shipped benchmark's published rows, if they have been stored under today's file."""
    stored = suites_here().filter(name__in=(benchmark.name, _second_name(benchmark)), benchmark__origin=SHIPPED)
    wanted = benchmark.model_dump(mode="json")
    return next((each for each in stored.order_by("-id") if (each.benchmark or {})["file"] == wanted), None)


def add_benchmark(request: StoreBenchmark, caller: Caller) -> StoredSuite:
    if request.file:
        if not (benchmark := read_benchmark(request.file.source())):
            raise InputError(f'{request.file.name} is not a benchmark file, which has a "source" and no rows.')
        origin = OWN
    elif (own := _own_suite(request.name)) and own.benchmark and own.benchmark["origin"] == OWN:
        benchmark, origin = Benchmark.parse(own.benchmark["file"]), COPY
    else:
        benchmark, origin = shipped(request.name.removeprefix(BENCHMARK)), COPY
    if benchmark.source.path and not request.data:
        raise InputError(f'{benchmark.name} has its rows in "{benchmark.source.path}". Send them as its "data".')
    if benchmark.has_tasks:
        caller.require(Role.ADMIN, STORING_TASKS)
    with _on_disk(request) as data:
        images = _image_files(request, data)
        return suite_result(_store(benchmark, origin, data, caller, images, request.skip_unsupported))


def _image_files(request: StoreBenchmark, data: Path | None) -> ImageFiles | None:
    """The images of an uploaded copy: those in its zip file, or else those among its own files."""
    if request.images:
        return Archive(request.images.name, request.images.content)
    if not data or isinstance(request.data[0].content, Path):
        return None
    uploaded = Folder.of(data)

    def read(name: str) -> bytes:
        with suppress(ValueError):
            return uploaded(name)
        return no_files(name)

    return read


def _own_suite(name: str) -> Suite | None:
    """The latest version of a name among users' own suites. One that came in a bundle of a benchmark's run is not."""
    versions = suites_here().filter(name=name).order_by("-version")
    return next((each for each in versions if _is_own(each)), None)


def _is_own(suite: Suite) -> bool:
    if suite.benchmark:
        return suite.benchmark["origin"] in (OWN, PART)
    protocols = map(protocol_of, suite.runs.all() if suite.imported else ())
    return not any(protocol and protocol.benchmark for protocol in protocols)


def _second_name(benchmark: Benchmark) -> str:
    return BENCHMARK + benchmark.name


def _may_use_token(caller: Caller) -> bool:
    """The installation's Hub token may open private data sets, so only an admin chooses which."""
    return not caller.user or caller.user.can_administer


def _store(
    benchmark: Benchmark,
    origin: str,
    data: Path | None,
    caller: Caller,
    images: ImageFiles | None = None,
    skip_unsupported: bool = False,
) -> Suite:
    from evalhub.engine.benchmarks.loading import load_benchmark  # the Hub's client is slow to import

    loaded = load_benchmark(benchmark, data, origin == SHIPPED or _may_use_token(caller), images, skip_unsupported)
    name = benchmark.name
    if origin == COPY:
        name = f"{name[:100]} ({shorten(loaded.source, 80)})"
    elif origin == SHIPPED and _own_suite(name):
        name = _second_name(benchmark)
    record = {"file": benchmark.model_dump(mode="json"), "source": loaded.source, "origin": origin}
    with transaction.atomic():
        examples = None
        if loaded.examples:
            examples = store_suite(
                replace(loaded.examples, grader=""), suite_name(f"{name[:190]} examples"), caller.user
            )
            record["examples"] = examples.digest
        suite = store_suite(loaded.rows, name, caller.user, as_latest=origin == OWN, benchmark=record)
        Suite.objects.filter(pk=suite.pk).update(examples=examples)
    suite.examples, suite.notes = examples, loaded.rows.notes
    return suite


@contextmanager
def _on_disk(request: StoreBenchmark) -> Iterator[Path | None]:
    """The request's data as a file or a folder: where it lies, or for uploads in a temporary folder."""
    if not request.data or isinstance(request.data[0].content, Path):
        yield request.data[0].content if request.data else None  # type: ignore[misc]
        return
    with TemporaryDirectory() as name:
        (top := Path(name) / "upload").mkdir()
        for upload, path in zip(request.data, request.path or [each.name for each in request.data], strict=True):
            if not (parts := PurePosixPath(path).parts) or parts[0].startswith("/") or ".." in parts:
                raise InputError(f'"{shorten(path, 100)}" should be a path inside the folder of the data.')
            try:
                (file := top.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
                with file.open("xb") as copy:
                    if isinstance(upload.content, bytes):
                        copy.write(upload.content)
                    elif not isinstance(upload.content, Path):
                        shutil.copyfileobj(upload.content, copy)
            except OSError as error:
                raise InputError(f'"{shorten(path, 100)}" cannot be kept: {error.strerror}.') from None
        only, *others = top.iterdir()
        yield top if others else only
