"""The Python API. The package's own functions are the methods of a client that follows EVALHUB_SERVER."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evalhub.client import audits
from evalhub.client.installation import Installation
from evalhub.client.keywords import python_keywords
from evalhub.client.results import Comparison, GateVerdict, Run
from evalhub.client.rows import suite_of
from evalhub.client.signatures import (
    AuditKeywords,
    File,
    GateKeywords,
    RunKeywords,
    RunReference,
    ValidateKeywords,
    one_and_keywords_of,
)
from evalhub.client.transport import R
from evalhub.client.work import Work
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.programs import in_thread
from evalhub.operations.audit_reports import Audit
from evalhub.operations.base import Operation
from evalhub.operations.comparisons import CompareRuns, GateRun
from evalhub.operations.runs import GetRun, StartRun
from evalhub.operations.suite_audits import SuiteValidation
from evalhub.operations.summaries import Summary

Rows = File | int | Iterable[Any]


class Client:
    """An EvalHub server, or with no address this machine's installation. The token is by default EVALHUB_TOKEN."""

    def __init__(self, server: str = "", token: str = "") -> None:
        self._server = _server(server, token) if server else None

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

    @one_and_keywords_of(ValidateKeywords)
    def validate(self, rows: Rows, **keywords: Any) -> SuiteValidation:
        """Flag a suite's faulty scenarios. Coding tasks are run, and set aside unless they give 1 and 0."""
        return audits.validate(self._installation.connect(), rows, keywords)

    @one_and_keywords_of(AuditKeywords)
    def audit(self, run: RunReference, **keywords: Any) -> Audit:
        """Probe a run's grader or try cheats on its tasks, scan its rollouts, and wait for the report."""
        own = {"grading": run.grading} if isinstance(run, Summary) else {}
        return audits.audit(self._installation.connect(), own | keywords | {"run": self._id_of(run)})

    def call(self, request: Operation[R]) -> R:
        """Carry out any operation of `evalhub.operations`, as in `client.call(ListRuns(limit=5))`."""
        return self._installation.connect().call(request)

    def _work(self, installation: Installation, rows: Rows, keywords: dict[str, Any]) -> Work:
        if (source := keywords.get("attempts_from")) is not None:
            keywords["attempts_from"] = self._id_of(source)
        return Work(installation, StartRun, keywords | {"suite": suite_of(rows)})

    def _about(self, kind: type[Operation[R]], runs: dict[str, Any], keywords: dict[str, Any]) -> R:
        """Carry out an operation on some runs. A `Run` is read under its own grading, unless the keywords name some."""
        ids = {name: self._id_of(run) for name, run in runs.items() if run is not None}
        fields = python_keywords(kind, keywords) | ids
        own = {run.grading for run in runs.values() if isinstance(run, Summary) and run.grading}
        return self.call(kind.parse(fields | {"grading": fields.get("grading") or sorted(own)}))

    def _id_of(self, run: RunReference) -> int:
        if isinstance(run, Run) and run._installation != self._installation:
            raise InputError(f"Run {run.id} is another installation's ({run.url}). Use the client that it came from.")
        return run.id if isinstance(run, Summary) else self._installation.connect().run_id(run)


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
validate, audit = _client.validate, _client.audit
