"""The Python API. The package's own functions are the methods of a client that follows EVALHUB_SERVER."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from evalhub.client import audits
from evalhub.client.installation import Installation
from evalhub.client.keywords import python_keywords, rerun_keywords, storing
from evalhub.client.overview import Filling, Several, Table, Trend
from evalhub.client.results import Comparison, GateVerdict, Outputs, Run
from evalhub.client.rows import suite_of
from evalhub.client.signatures import (
    AuditKeywords,
    File,
    FillKeywords,
    GateKeywords,
    OutputsKeywords,
    ReportKeywords,
    RerunKeywords,
    RunKeywords,
    RunReference,
    SweepKeywords,
    ValidateKeywords,
    ViewKeywords,
    keywords_of,
    one_and_keywords_of,
)
from evalhub.client.transport import R
from evalhub.client.waiting import wait_for_runs
from evalhub.client.work import Work
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.programs import in_thread
from evalhub.operations.audit_reports import Audit
from evalhub.operations.base import Operation, in_project
from evalhub.operations.comparisons import CompareRuns, GateRun
from evalhub.operations.outputs import MAX_REPLIES, MAX_ROWS, GetOutputs
from evalhub.operations.overview import EstimateMissing, GetTable, GetTrend, MissingEstimate, RunMissing
from evalhub.operations.reports import MakeReport
from evalhub.operations.run_changes import EditedRun, EditRun, EditRuns, RerunMany
from evalhub.operations.runs import GetRun, ListRuns, StartRun, StartSweep
from evalhub.operations.suite_audits import SuiteValidation
from evalhub.operations.summaries import Summary

Rows = File | int | Iterable[Any]
Runs = RunReference | Iterable[RunReference]
Labels = Mapping[str, str | float]


class Client:
    """An EvalHub server, or with no address this machine's installation.

    The token is by default EVALHUB_TOKEN. `project`, by default EVALHUB_PROJECT, is where it stores things, lists
    them and looks names up.
    """

    def __init__(self, server: str = "", token: str = "", project: str = "") -> None:
        self._server, self._given_project = _server(server, token) if server else None, project

    @property
    def _project(self) -> str:
        return self._given_project or os.environ.get("EVALHUB_PROJECT", "")

    @property
    def _installation(self) -> Installation:
        return self._server or Installation.local()

    @one_and_keywords_of(RunKeywords)
    def run(self, rows: Rows, **keywords: Any) -> Run:
        """Run a model or an agent on some rows, grade the rollouts, and wait for the result.

        `rows` is a path, a suite's name, an iterable of dicts, a pandas frame or a `datasets.Dataset`. The keywords
        are the flags of `evalhub run` with underscores. `graders`, `tools` and `agent` also take functions, which
        run in this process. Ctrl-C pauses the run.
        """
        installation = self._installation
        return Run.at(installation, *self._work(installation, rows, keywords).wait())

    @one_and_keywords_of(RunKeywords)
    async def arun(self, rows: Rows, **keywords: Any) -> Run:
        """As `run`, without blocking the event loop, on which async functions run. Cancelling it pauses the run."""
        installation = self._installation
        work = await in_thread(self._work, installation, rows, keywords)
        return await in_thread(Run.at, installation, *await work.await_())

    def get(self, run: RunReference, grading: int | None = None) -> Run:
        """A run by its id or name, as it stands now, under its primary grading or the one with this id."""
        summary = self.call(GetRun.parse({"run": self._id_of(run), "grading": grading}))
        return Run.at(self._installation, summary, self._installation.connect())

    @keywords_of(ListRuns)
    def list_runs(self, **keywords: Any) -> list[Summary]:
        """Runs' summaries, newest first. The keywords are the flags of `evalhub list`, as in `labels={"step": 100}`."""
        return self.call(ListRuns.parse(python_keywords(ListRuns, keywords)))

    def label(self, runs: Runs, labels: Labels | None = None, remove: str | Sequence[str] = ()) -> list[EditedRun]:
        """Add labels to one run or several, and remove those with the keys in `remove`."""
        return self._edit(
            runs, labels=dict(labels or {}), remove_labels=[remove] if isinstance(remove, str) else remove
        )

    def rename(self, runs: Runs, name: str) -> list[EditedRun]:
        """Rename a run. For a list of runs, {name}, {id}, {model}, {suite} and {label.KEY} stand for each one's own."""
        return self._edit(runs, name=name)

    def archive(self, runs: Runs) -> list[EditedRun]:
        """Leave one run or several out of lists, tables and menus. Their ids and links still work."""
        return self._edit(runs, archived=True)

    def unarchive(self, runs: Runs) -> list[EditedRun]:
        return self._edit(runs, archived=False)

    @one_and_keywords_of(RerunKeywords)
    def rerun(self, run: RunReference, **keywords: Any) -> Run:
        """Start a run again, with every setting that it had but for those given, and wait. None resets a setting."""
        return self.get(self._id_of(run, keywords.get("project") or "")).rerun(**keywords)

    @one_and_keywords_of(RerunKeywords)
    def rerun_all(self, runs: Iterable[RunReference], **keywords: Any) -> list[Run]:
        """Start several runs again at once, each with the same changes, and wait. If one is refused, none starts."""
        if not (found := [self.get(each) for each in runs]):
            return []
        fields = python_keywords(RerunMany, rerun_keywords(keywords))
        if any(map(callable, [fields.get("agent"), *fields.get("graders", ()), *fields.get("tools", ())])):
            raise InputError("Functions serve one run at a time. Call rerun for each.")
        fields |= {"suite": suite_of(fields["suite"])} if "suite" in fields else {}
        fields = {"runs": [each.id for each in found], "project": found[0].project} | fields
        is_shown, transport = fields.pop("progress", True), self._installation.connect()
        with storing(transport, RerunMany, fields) as stored:
            ids = [each.id for each in transport.call(RerunMany.parse(stored)).runs]
        ended = wait_for_runs(transport, ids, None, threading.Event(), is_shown)
        return [Run.at(self._installation, summary, transport) for summary in ended]

    def compare(self, base: RunReference, candidate: RunReference, grading: int | Sequence[int] = ()) -> Comparison:
        """Pair two runs on the scenarios that both have scored. The difference is the candidate's less the base's."""
        return Comparison.of(self._about(CompareRuns, {"base": base, "candidate": candidate}, {"grading": grading}))

    @one_and_keywords_of(GateKeywords)
    def gate(self, run: RunReference, **keywords: Any) -> GateVerdict:
        """Decide whether a run is good enough. The keywords are the flags of `evalhub gate`."""
        from evalhub import gate_reports  # it loads SciPy, which a run does not need

        junit, markdown = keywords.pop("junit", None), keywords.pop("markdown", None)
        verdict = GateVerdict.of(self._about(GateRun, {"run": run, "baseline": keywords.get("baseline")}, keywords))
        if junit:
            Path(junit).write_text(gate_reports.junit(verdict), "utf-8")
        if markdown:
            Path(markdown).write_text(gate_reports.markdown(verdict, self._installation.connect().address), "utf-8")
        return verdict

    @one_and_keywords_of(ReportKeywords)
    def report(self, runs: Runs, **keywords: Any) -> Path:
        """Write one HTML file on some runs to `output`. The other keywords are `evalhub report`'s flags and filters."""
        if not (output := keywords.pop("output", None)):
            raise InputError('Name the file to write, as in output="report.html".')
        listed = [runs] if isinstance(runs, Summary | int | str) else list(runs)
        fields = python_keywords(MakeReport, keywords) | {"run": list(map(self._id_of, listed))}
        if "baseline" in fields:
            fields["baseline"] = self._id_of(keywords["baseline"])
        own = {run.id: run.grading for run in listed if isinstance(run, Summary) and run.grading}
        download = self.call(MakeReport.parse({"grading": list(own.values())} | fields))
        (path := Path(output)).write_bytes(b"".join(download.pieces))
        return path

    @one_and_keywords_of(SweepKeywords)
    def sweep(self, suites: Rows | Sequence[Rows], **keywords: Any) -> list[Run]:
        """Run each suite on each of `models`, and wait. If one run is refused, none starts.

        Each suite is what `run` takes as its rows, and the keywords are the flags of `evalhub sweep`.
        """
        is_several = isinstance(suites, list | tuple) and not any(isinstance(each, Mapping) for each in suites[:1])
        named = [suite_of(each) for each in (suites if is_several else [suites])]  # type: ignore[union-attr]
        project = keywords.get("project") or self._project or None
        return Several(self._installation, StartSweep, keywords | {"suites": named, "project": project}).wait_for_all()

    @keywords_of(ViewKeywords)
    def table(self, runs: Iterable[RunReference] = (), **keywords: Any) -> Table:
        """Models against suites, of these runs or of all. The keywords are the flags of `evalhub table`."""
        return Table.of(self.call(GetTable.parse(self._in_view(GetTable, runs, keywords))))

    @one_and_keywords_of(ViewKeywords)
    def trend(self, by: str, runs: Iterable[RunReference] = (), **keywords: Any) -> Trend:
        """Each suite's score against the label `by` or the "date", with the real drops marked."""
        return Trend.of(self.call(GetTrend.parse(self._in_view(GetTrend, runs, keywords) | {"by": by})))

    @keywords_of(FillKeywords)
    def estimate_fill(self, runs: Iterable[RunReference] = (), **keywords: Any) -> MissingEstimate:
        """What `fill` would run with these keywords, and roughly its cost."""
        return self.call(EstimateMissing.parse(self._in_view(EstimateMissing, runs, keywords)))

    @keywords_of(FillKeywords)
    def fill(self, runs: Iterable[RunReference] = (), **keywords: Any) -> list[Run]:
        """Run the table's missing cells, and wait. The keywords are the flags of `evalhub fill`."""
        return Filling(self._installation, RunMissing, self._in_view(RunMissing, runs, keywords)).wait_for_all()

    def _in_view(
        self, kind: type[Operation[Any]], runs: Iterable[RunReference], keywords: dict[str, Any]
    ) -> dict[str, Any]:
        project = keywords.get("project") or self._project
        ids = [self._id_of(each, project) for each in ([runs] if isinstance(runs, Summary | int | str) else runs)]
        return python_keywords(kind, keywords) | {"run": ids, "project": project}

    @one_and_keywords_of(OutputsKeywords)
    def outputs(self, runs: Runs, **keywords: Any) -> Outputs:
        """What each run said on each scenario. The keywords are the flags of `evalhub outputs`.

        It has every row that passes the filters, unless `page` or `limit` asks for one page.
        """
        listed = [runs] if isinstance(runs, Summary | int | str) else list(runs)
        fields = python_keywords(GetOutputs, keywords) | {"run": [self._id_of(each) for each in listed]}
        own = {run.grading for run in listed if isinstance(run, Summary) and run.grading}
        request = GetOutputs.parse({"grading": sorted(own)} | fields)
        if fields.keys() & {"page", "limit"}:
            return Outputs.of(self.call(request))
        limit = min(max(MAX_REPLIES // (len(listed) * request.samples), 1), MAX_ROWS)
        request = request.model_copy(update={"limit": limit})
        first = self.call(request)
        rest = (self.call(request.model_copy(update={"page": page})).rows for page in range(2, first.pages + 1))
        return Outputs.of(first, rows=[row for rows in (first.rows, *rest) for row in rows], pages=1)

    @one_and_keywords_of(ValidateKeywords)
    def validate(self, rows: Rows, **keywords: Any) -> SuiteValidation:
        """Flag a suite's faulty scenarios. Coding tasks are run, and set aside unless they give 1 and 0."""
        project = keywords.pop("project", None) or self._project
        return audits.validate(self._installation.connect(), rows, keywords, project)

    @one_and_keywords_of(AuditKeywords)
    def audit(self, run: RunReference, **keywords: Any) -> Audit:
        """Probe a run's grader or try cheats on its tasks, scan its rollouts, and wait for the report."""
        own = {"grading": run.grading} if isinstance(run, Summary) else {}
        return audits.audit(self._installation.connect(), own | keywords | {"run": self._id_of(run)})

    def call(self, request: Operation[R]) -> R:
        """Carry out any operation of `evalhub.operations`, as in `client.call(ListRuns(limit=5))`."""
        return self._installation.connect().call(in_project(request, self._project))

    def _edit(self, runs: Runs, **edit: Any) -> list[EditedRun]:
        if isinstance(runs, Summary | int | str):
            return [EditedRun.of(self.call(EditRun.parse({"run": self._id_of(runs)} | edit)))]
        ids = [self._id_of(each) for each in runs]
        return self.call(EditRuns.parse({"runs": ids} | edit)).runs if ids else []

    def _work(self, installation: Installation, rows: Rows, keywords: dict[str, Any]) -> Work:
        project = keywords.get("project") or self._project
        if (source := keywords.get("attempts_from")) is not None:
            keywords["attempts_from"] = self._id_of(source, project)
        return Work(installation, StartRun, keywords | {"suite": suite_of(rows), "project": project or None})

    def _about(self, kind: type[Operation[R]], runs: dict[str, Any], keywords: dict[str, Any]) -> R:
        """Carry out an operation on some runs. A `Run` is read under its own grading, unless the keywords name some."""
        ids = {name: self._id_of(run) for name, run in runs.items() if run is not None}
        fields = python_keywords(kind, keywords) | ids
        own = {run.grading for run in runs.values() if isinstance(run, Summary) and run.grading}
        return self.call(kind.parse(fields | {"grading": fields.get("grading") or sorted(own)}))

    def _id_of(self, run: RunReference, project: str = "") -> int:
        if isinstance(run, Run) and run._installation != self._installation:
            raise InputError(f"Run {run.id} is another installation's ({run.url}). Use the client that it came from.")
        return (
            run.id if isinstance(run, Summary) else self._installation.connect().run_id(run, project or self._project)
        )


def _server(address: str, token: str) -> Installation:
    server = Installation(address.strip().rstrip("/"), token or os.environ.get("EVALHUB_TOKEN", ""))
    server.connect()  # checks the address and the token, and sends nothing
    return server


class _EnvironmentClient(Client):
    @property
    def _installation(self) -> Installation:
        address = os.environ.get("EVALHUB_SERVER")
        return _server(address, "") if address else Installation.local()


_client = _EnvironmentClient()
run, arun, get, compare, gate = _client.run, _client.arun, _client.get, _client.compare, _client.gate
list_runs, label, rename = _client.list_runs, _client.label, _client.rename
archive, unarchive, rerun, rerun_all = _client.archive, _client.unarchive, _client.rerun, _client.rerun_all
report = _client.report
sweep, table, trend = _client.sweep, _client.table, _client.trend
estimate_fill, fill = _client.estimate_fill, _client.fill
outputs = _client.outputs
validate, audit = _client.validate, _client.audit
