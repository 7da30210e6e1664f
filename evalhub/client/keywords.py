"""From a command's flags or a function's keywords to a request's fields: the files that they name, and shorthands."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalhub.client.git import current_commit
from evalhub.client.progress import say
from evalhub.client.transport import Transport
from evalhub.engine.core.criteria import PER_SCENARIO
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import PASS_ENV_UNUSED, client_functions
from evalhub.engine.core.text import loads
from evalhub.engine.formats.read_options import ReadOptions
from evalhub.engine.formats.suites import answers_beside
from evalhub.engine.formats.tables import Source
from evalhub.engine.formats.tables.decoding import decode
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.tasks.finding import holds_tasks
from evalhub.operations.base import Operation, in_project
from evalhub.operations.runs import GetRun, NewRun
from evalhub.operations.shapes import shape_of
from evalhub.operations.suites import StoredSuite, StoreSuite
from evalhub.operations.uploads import Upload

READING = ("answers", "columns", "target_is", "sheet", "encoding", "skip_unsupported")
"""The keywords that say how to read a suite file."""
_DOCUMENTS = (".yaml", ".yml", ".json")
"""The endings that a benchmark file may have."""
_ALSO_SPELLED = {"retries": "max_retries", "anchor": "helper_model"}


@contextmanager
def storing(
    transport: Transport, kind: type[Options], keywords: dict[str, Any], has_functions: bool = False
) -> Iterator[dict[str, Any]]:
    """Store the suite and rubric files that keywords name, and give the fields of a request of this kind.

    The other fields are checked first. Where the transport has transactions, a request that is refused inside the
    block leaves neither file stored.
    """
    fields = request_fields(keywords, is_rerun="reset" in kind.model_fields)
    named = client_functions(fields.get("agent", ""), str(fields.get("tools", "")), *fields.get("graders", ()))
    if named and not has_functions:
        raise InputError(f"python:{named[0]} stands for a function, which only the Python API can give: evalhub.run")
    if "git" in kind.model_fields and "git" not in fields and (commit := current_commit()):
        fields["git"] = commit.model_dump()
    suites = _named_suites(fields)

    def as_fields() -> dict[str, Any]:
        known = ["" if isinstance(each, Operation) else each for each in suites]
        return {"suites": known} if "suites" in fields else {"suite": known[0]} if known else {}

    rubric = {"rubric": str(fields["rubric"])} if fields.get("rubric") else {}
    kind.parse(fields | as_fields() | rubric)
    where = {"project": fields.get("project", ""), "run": fields.get("run")}
    for place, suite in enumerate(suites):
        if isinstance(suite, Operation):
            suites[place] = suite = in_project(suite, _project_of(transport, **where))
            if not isinstance(suite, StoreSuite):  # no transaction spans a download
                suites[place] = store_suite(transport, suite).id
    with transport.transaction(*suites):
        suites[:] = [store_suite(transport, each).id if isinstance(each, StoreSuite) else each for each in suites]
        fields |= as_fields()
        if rubric:
            fields["rubric"] = stored_rubric(transport, fields["rubric"], **where)
        yield fields


def _named_suites(fields: dict[str, Any]) -> list[int | str | Operation[StoredSuite]]:
    """The `named_suite` of each suite that the fields name. A keyword for reading goes to those that can use it."""
    references = list(fields.get("suites", ())) or ([fields["suite"]] if "suite" in fields else [])
    if len(references) < 2:
        return [named_suite(each, fields) for each in references]
    if found := fields.keys() & {"data", "answers"}:
        flag = f"--{min(found)}"
        raise InputError(f"{flag} belongs to one suite. Store that one first (evalhub suite add {flag}), and name it.")
    suites, used = [], set[str]()
    for reference in references:
        is_read = isinstance(reference, str) and (reference.startswith("hf:") or os.path.exists(reference))  # noqa: PTH110
        is_read = is_read or isinstance(reference, Path | Upload)
        own = {name: value for name, value in fields.items() if is_read or name not in (*READING, "config", "split")}
        given = set(own)
        suites.append(named_suite(reference, own))
        used |= given - own.keys()
    if unused := fields.keys() & set(READING) - used:
        raise InputError(f"None of these suites is a file that {min(unused)} applies to.")
    for name in used:
        del fields[name]
    return suites


def store_suite(transport: Transport, request: Operation[StoredSuite]) -> StoredSuite:
    """Store a suite file, a benchmark or a data set, and say what its reader skipped or assumed."""
    stored = transport.call(request)
    name = request.file.name if isinstance(request, StoreSuite) else stored.name
    say(*(f"{name}: {note}" for note in stored.notes))
    return stored


def stored_rubric(
    transport: Transport, reference: str | Path, reuse: bool = True, project: str = "", run: int | None = None
) -> str:
    """The name of a rubric, after storing it if the reference is a file. `reuse` is that of `StoreRubric`.

    One that is to grade a `run` is stored in that run's project.
    """
    if not isinstance(named := name_or_file(reference), Path):
        return named
    from evalhub.operations.rubrics import StoreRubric  # `evalhub run` starts sooner without it

    request = StoreRubric(file=Upload.at(named), reuse=reuse)
    return transport.call(in_project(request, _project_of(transport, project, run))).reference


def _project_of(transport: Transport, project: str, run: int | None) -> str:
    return transport.call(GetRun(run=run)).project if run else project


def python_keywords(kind: type[Options], keywords: dict[str, Any]) -> dict[str, Any]:
    """A function's keywords in the forms that flags have. None is not given, and one value may stand for a list."""
    shapes = {name: shape_of(info) for name, info in kind.model_fields.items()}
    lists = {"graders", "plugins", *(name for name, shape in shapes.items() if shape.is_list)}
    lists |= {f"{name}_files" for name in ("system", "template") if f"{name}s" in lists}
    repeated = {"columns", *lists, *(name for name, shape in shapes.items() if shape.kind is dict)}
    fields: dict[str, Any] = {}
    for name, value in keywords.items():
        if value is None:
            continue
        name = _ALSO_SPELLED.get(name, name)
        name += "s" * (f"{name}s" in repeated)  # a flag that can be repeated is singular
        if name in fields:
            raise InputError(f"{name} is given twice, under two spellings.")
        if name in lists:
            value = [*value] if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
        elif name == "prompts" and isinstance(value, Mapping):
            value = {key: read_text(each) if isinstance(each, Path) else each for key, each in value.items()}
        elif name == "json_schema" and isinstance(value, str):
            value = Path(value)
        elif name in ("tools", "agent", "model") and isinstance(value, os.PathLike):
            value = os.fspath(value)
        fields[name] = value
    return fields


def rerun_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    """A rerun's keywords, in which a setting that is given as None is to be reset to its default."""
    reset = keywords.get("reset") or []
    unset = [_ALSO_SPELLED.get(name, name) for name, value in keywords.items() if value is None]
    unset = [name for name in unset if {name, f"{name}s"} & NewRun.model_fields.keys() - {"suite", "name", "git"}]
    return keywords | {"reset": [*([reset] if isinstance(reset, str) else reset), *unset] or None}


def request_fields(keywords: dict[str, Any], is_rerun: bool = False) -> dict[str, Any]:
    """The keywords with their shorthands spelled out, and with the texts of the files that they name."""
    fields = dict(keywords)
    if isinstance(judges := fields.get("judge"), list | tuple):
        fields |= {"judge": judges[0], "panel": judges[1:]} if judges else {"judge": ""}
    if (latency := fields.get("latency")) not in (None, "measured", "fixed", "instant"):
        try:
            fields |= {"latency": "fixed", "latency_seconds": float(str(latency).removesuffix("s"))}
        except ValueError:
            raise InputError(f'The latency "{latency}" should be measured, instant, or a number of seconds.') from None
    _direct_variables(fields, is_rerun)
    for name in ("system", "template", "text", "reference"):
        if path := fields.pop(f"{name}_file", None):
            if name in fields:
                raise InputError(f"Give --{name} or --{name}-file, not both.")
            fields[name] = read_text(Path(path))
        if paths := fields.pop(f"{name}_files", None):
            fields[f"{name}s"] = [*fields.get(f"{name}s", ()), *(read_text(Path(each)) for each in paths)]
    if isinstance(path := fields.get("json_schema"), Path):
        try:
            fields["json_schema"] = loads(read_text(path))
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}.") from None
    # Paths are made absolute, because the run may be resumed from another folder.
    if isinstance(path := fields.get("tools"), str | Path) and path and not client_functions(str(path)):
        fields["tools"] = str(Path(path).resolve())
    if found := re.fullmatch(r"(.+\.py):(\w+)", str(fields.get("agent"))):
        fields["agent"] = f"{Path(found[1]).resolve()}:{found[2]}"
    return fields


def _direct_variables(fields: dict[str, Any], is_rerun: bool) -> None:
    """Give the names in `pass_env` to a command grader, and to a run's sandboxes and MCP server."""
    if not (names := list(fields.pop("pass_env", ()))):
        return
    is_run = any(fields.get(name) for name in ("model", "models", "agent")) or is_rerun
    if "command" in (fields.get("grader"), *fields.get("graders", ())):
        fields["grader_options"] = fields.get("grader_options", {}) | {"pass_env": names}
    elif not is_run:
        raise InputError(PASS_ENV_UNUSED)
    if is_run:
        fields["pass_env"] = names


def suite_upload(file: Upload, fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `SuiteUpload`. The reading keywords are taken out of `fields`."""
    reading = {name: fields.pop(name) for name in READING if name in fields}
    skipping = {"skip_unsupported": True} if reading.pop("skip_unsupported", False) else {}
    is_file = isinstance(file.content, Path) and not file.content.is_dir()
    answers = reading.pop("answers", None) or (answers_beside(file.content) if is_file else None)  # type: ignore[arg-type]
    columns = {f"{name}_column": column for name, column in ReadOptions.parse(reading).columns.items()}
    reading.pop("columns", None)
    return {"file": file, "answers": answers and Upload.at(Path(answers)), **reading, **columns, **skipping}


def named_suite(reference: int | str | Path | Upload, fields: dict[str, Any]) -> int | str | Operation[StoredSuite]:
    """A stored suite's id or name, or the request that stores a file, a folder, a benchmark or a data set.

    A folder is written with a slash, so that it cannot hide a stored suite of its name. One of tasks need not be.
    """
    if isinstance(reference, str):
        reference = Path(reference) if _is_folder(reference) else name_or_file(reference)
    if (
        "data" in fields
        or isinstance(reference, str)
        or (isinstance(reference, Path) and reference.suffix.lower() in _DOCUMENTS)
    ):
        from evalhub.client.benchmarks import benchmark_request  # a run of a table starts sooner without it

        if request := benchmark_request(reference, fields):
            return request
    if isinstance(reference, Path | Upload):
        return StoreSuite.parse(
            suite_upload(Upload.at(reference) if isinstance(reference, Path) else reference, fields)
        )
    if fields.keys() & set(READING):
        flags = "--answers, --column, --target-is, --sheet, --encoding and --skip-unsupported"
        raise InputError(f"There is no file {reference}, and {flags} need one.")
    return reference


def _is_folder(reference: str) -> bool:
    if not os.path.isdir(reference):  # noqa: PTH112
        return False
    if reference == "." or {"/", os.sep} & set(reference):
        return True
    from evalhub.engine.benchmarks.definition import is_fetched

    return not is_fetched(reference) and holds_tasks(Path(reference))


def name_or_file(reference: str | Path) -> str | Path:
    """A path if the text names a file. A pipe such as /dev/stdin is one, and a name too long to be a path is not."""
    is_file = reference != PER_SCENARIO and os.path.exists(reference) and not os.path.isdir(reference)  # noqa: PTH110, PTH112
    return Path(reference) if is_file else reference


def read_text(path: Path) -> str:
    """A text file's content, without its last line break."""
    source = Source.from_path(path)
    try:
        return decode(source.data, "", []).removesuffix("\n")
    except TableError as error:
        raise error.naming(source.name) from None
