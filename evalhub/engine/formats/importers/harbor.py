"""Harbor's jobs. Each trial is a rollout, with the rewards of its result.json and the steps of its trajectory."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.bodies import Verification
from evalhub.engine.core.events import JUDGE, Kind
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.task_reports import VerifierReport
from evalhub.engine.core.text import as_text, plural, shorten
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, Importer, UnknownFormatError, read_score
from evalhub.engine.formats.importers import atif
from evalhub.engine.formats.importers.harbor_layout import (
    RESULT,
    REWARDS,
    TEST_FILES,
    is_summary,
    is_trial,
    parent_of,
    trajectories_in,
    trials_among,
)
from evalhub.engine.formats.importers.harbor_tests import verifications_in
from evalhub.engine.formats.tables.table import TableError
from evalhub.engine.formats.traces.archive import Archive, Folder
from evalhub.engine.formats.traces.conversation import Conversation
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import amount, as_dict, between, chosen, count, dicts, dig, moment, number
from evalhub.engine.formats.traces.usage import split_usage

BENCHMARK, REWARD = "Harbor", "reward"
Trial = tuple[str, dict[str, Any], list[dict[str, Any]], list[Verification]]
"""A trial's job folder, result, trajectories and tests."""


class Harbor(Importer):
    label = "Harbor jobs"

    def __init__(self) -> None:
        self._members: Archive | Folder = Folder({})
        self._trials: dict[str, list[str]] = {}

    def detect(self, file: TraceFile) -> bool:
        self._members = file.archive or Folder(file.folder)
        self._trials = trials_among(self._members.names, self._members.load)
        return bool(self._trials) or is_trial(file.head) or is_summary(file.head)

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        jobs: dict[tuple[str, str], dict[tuple[str, str, str], ImportedRun]] = {}
        bare = Counter[ImportedRun]()
        for folder, result, trajectories, tests in self._in_folders(file) if self._trials else _in_file(file):
            runs = jobs.setdefault((folder, as_text(dig(result, "config", "job_id"))), {})
            known = {} if "agent_info" in result else next((j for (f, _), j in jobs.items() if f == folder and j), {})
            if known:  # an unfinished trial does not say whose it is
                run = next(iter(known.values()))
            else:
                run = runs.setdefault(_column(result, trajectories), _run(folder, result, trajectories))
            if not trajectories:
                bare[run] += 1
            yield _rollout(run, result, trajectories, tests)
        for run, trials in bare.items():
            run.note(f"No trajectory came with {plural(trials, 'trial')}, so there are no steps to show or grade.")
        for (folder, _), runs in jobs.items():
            for (agent, model, source), run in runs.items():
                if len(runs) > 1:
                    run.name = f"{run.name}: {', '.join(dict.fromkeys(filter(None, (agent, model, source))))}"
                elif folder + RESULT in self._members.names:
                    _add_claims(run, as_dict(self._members.load(folder + RESULT)))

    def _in_folders(self, file: TraceFile) -> Iterator[Trial]:
        finished_first = sorted(self._trials.items(), key=lambda trial: RESULT not in trial[1])
        for folder, inside in file.each(finished_first, "trial"):
            file.place = shorten(folder.removesuffix("/"))
            result = self._members.load(folder + RESULT) if RESULT in inside else self._unfinished(folder, inside)
            if not is_trial(result):
                raise TableError(shorten(folder + RESULT), 'it has no "task_name" and "trial_name", as a trial does.')
            parts = trajectories_in(inside, [step.get("step_name") for step in dicts(result.get("step_results"))])
            trajectories = [as_dict(self._members.load(folder + name)) for name in parts]
            files = {name: self._members.extra(folder + name) for name in inside if TEST_FILES.fullmatch(name)}
            yield parent_of(folder), result, trajectories, list(verifications_in(files, result))

    def _unfinished(self, folder: str, inside: list[str]) -> dict[str, Any]:
        """The result of a trial that has no result.json, from its folder's name and its verifier's own file."""
        name = folder.removesuffix("/").rpartition("/")[2]
        result: dict[str, Any] = {"task_name": name.rpartition("__")[0] or name, "trial_name": name}
        if not (written := next((each for each in REWARDS if each in inside), None)):
            return result | {"exception_info": {"exception_message": "The trial had not finished: it has no result."}}
        rewards = self._members.load(folder + written)
        return result | {"verifier_result": {"rewards": rewards if isinstance(rewards, dict) else {REWARD: rewards}}}


def _in_file(file: TraceFile) -> Iterator[Trial]:
    """Trials' results without their folders. In older jobs, the job's own result lists them."""
    for record in file.records():
        if is_summary(record) and not record.get("trial_results"):
            raise UnknownFormatError(f"{file.name} only sums up a Harbor job. Import the job's folder, or a zip of it.")
        for result in dicts(record.get("trial_results")) or [record]:
            if not is_trial(result):
                raise file.fault('it has no "task_name" and "trial_name", unlike the first record.')
            yield "", result, [], []


def _column(result: dict[str, Any], trajectories: list[dict[str, Any]]) -> tuple[str, str, str]:
    """The agent, the model and the data set. A job makes a run for each of their combinations."""
    agent = as_dict(result.get("agent_info") or dig(trajectories, 0, "agent"))
    info = dig(result, "agent_info", "model_info")
    listed = "/".join(map(as_text, chosen(as_dict(info), "provider", "name").values()))
    model = dig(result, "config", "agent", "model_name") or listed or agent.get("model_name")
    return as_text(agent.get("name")), as_text(model), as_text(result.get("source"))


def _run(folder: str, result: dict[str, Any], trajectories: list[dict[str, Any]]) -> ImportedRun:
    agent, model, source = _column(result, trajectories)
    job = (folder or as_text(dig(result, "config", "trials_dir"))).removesuffix("/").rpartition("/")[2]
    run = ImportedRun(source or BENCHMARK, model or agent, shorten(job, 100) or BENCHMARK, scorers=[REWARD])
    run.settings = {"agent": chosen(as_dict(result.get("agent_info")), "name", "version")}
    if number(multiplier := dig(result, "config", "timeout_multiplier")) not in (None, 1):
        run.settings["timeout_multiplier"] = multiplier
    return run


def _add_claims(run: ImportedRun, summary: dict[str, Any]) -> None:
    if not is_summary(summary):
        return
    run.claimed_rollouts = count(summary.get("n_total_trials"))
    evals = list(as_dict(dig(summary, "stats", "evals")).values())
    if len(evals) == 1 and (mean := number(dig(evals, 0, "metrics", 0, "mean"))) is not None:
        run.claimed_means[REWARD] = mean
    if not summary.get("finished_at"):
        run.status, run.reason = "cancelled", "Harbor had not finished this job."


def _rollout(
    run: ImportedRun, result: dict[str, Any], trajectories: list[dict[str, Any]], tests: list[Verification]
) -> ImportedRollout:
    task, talk = as_text(result["task_name"]), Conversation(run.model)
    if trajectories:
        rollout = atif.rollout_of(run, trajectories, talk)
    else:
        rollout = ImportedRollout(run, Row("", Scenario([])), None, talk.events)
    rollout.row.id, rollout.task = task, [BENCHMARK, task]
    exception = as_dict(result.get("exception_info"))
    failure = ": ".join(map(as_text, chosen(exception, "exception_type", "exception_message").values()))
    if failure:
        talk.fail(as_text(exception.get("exception_traceback")) or failure)
    for each in tests:
        text = VerifierReport.model_validate(each).heading
        talk.add(Kind.SPAN, JUDGE + "verifier", {"text": text, "verification": each}, name="verification")
    talk.note("details", chosen(result, "trial_name", "task_checksum", "verifier_result", "reward_valid"))
    rewards = as_dict(dig(result, "verifier_result", "rewards"))
    # An agent that runs out of time is still graded. After a provider's failure, the reward is not valid.
    if result.get("reward_valid") is False or (failure and not rewards):
        rollout.error = failure or "Harbor marks its reward as not valid."
    else:
        rollout.scores = {name: read_score(value, failure) for name, value in rewards.items()}
        rollout.stop_reason = as_text(exception.get("exception_type"))
    used = as_dict(result.get("agent_result"))
    usage = split_usage(*(used.get(f"n_{name}_tokens") for name in ("input", "output", "cache")))
    rollout.usage = rollout.usage if usage.total is None else usage
    rollout.cost = amount(used.get("cost_usd")) or rollout.cost
    start, end = (moment(dig(result, "agent_execution", edge)) for edge in ("started_at", "finished_at"))
    rollout.started_at, rollout.finished_at = start or rollout.started_at, end or rollout.finished_at
    rollout.latency = between(rollout.started_at, rollout.finished_at)
    return rollout
