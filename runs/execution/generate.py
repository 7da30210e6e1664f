"""The handler that generates a run's rollouts."""

import time
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any

from django.db.models import F

from evalhub.engine.core import events
from evalhub.engine.core.errors import ForbiddenError, HaltError, NotFoundError
from evalhub.engine.core.programs import client_functions
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import digest
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.client import LONGEST_WAIT
from evalhub.engine.providers.provider import providers
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.rollouts.agent import Agent
from evalhub.engine.rollouts.fork import ForkRecorder
from evalhub.engine.rollouts.likelihood import LikelihoodPrompt, score_options
from evalhub.engine.rollouts.prompt import build_messages
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.resume import Past, ResumingRecorder
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.engine.worlds.environment import environment_for, environments
from runs.db.columns import Values, event_values, result_values
from runs.execution.agent_plans import OWN_CODE
from runs.execution.resuming import RolloutLog, load_pasts, save_resume_items
from runs.execution.writer import add_events, update_results
from runs.jobs.caller import LOCAL_ONLY
from runs.jobs.database import Database
from runs.jobs.handler import Handler, Outbox, Progress, failure_text, make_client, merged_notes
from runs.jobs.stages import add_grading_jobs
from runs.models import ACTIVE, Event, Rollout, RolloutStatus, Run, Stage
from runs.models.settings import StoredRunSettings, run_settings
from runs.results.transcripts import load_rows


@dataclass(slots=True)
class RolloutWork:
    handler: "Generation"
    rollout_id: int
    row: Row
    sample: int
    recorder: ResumingRecorder
    produced: Outbox
    repeat: int = 0
    stop_reason: str = ""
    error: str = ""
    started_at: float = 0.0
    finished_at: float = 0.0

    async def run(self) -> None:
        self.started_at = time.time()
        try:
            self.stop_reason = await self.recorder.run(self._converse)
        except HaltError:
            raise
        except Exception as error:
            self.error = failure_text(error, self.rollout_id)
            self.recorder.fail(error, self.error)
        self.finished_at = time.time()

    def _converse(self) -> Awaitable[str]:
        settings, client = self.handler.settings, self.handler.client
        if settings.likelihood and client:
            prompt = LikelihoodPrompt.of(
                self.row, settings.system, settings.template, settings.likelihood_of or "letters"
            )
            return score_options(prompt, client, self.recorder)
        messages = build_messages(self.row, settings.system, settings.template)
        return self.handler.new_agent(self.row, self.repeat, self.recorder, self.sample).run(messages)

    def result(self) -> Values:
        times = (self.recorder.first_began_at or self.started_at, self.finished_at)
        return result_values(self.recorder.events, self.recorder.totals(), self.stop_reason, self.error, times)


def repeated_prompts(run: Run, settings: StoredRunSettings) -> dict[int, int]:
    """By row id, how many earlier rows send the same messages. The first row with each prompt is left out."""
    seen, repeats = Counter[str](), {}
    rows = run.suite.rows.filter(position__lte=run.scenarios).select_related("scenario").order_by("position")
    for row in rows.iterator(500):
        messages = build_messages(row.as_value(), settings.system, settings.template)
        prompt = digest([message.to_dict(references=True) for message in messages])
        if seen[prompt]:
            repeats[row.pk] = seen[prompt]
        seen[prompt] += 1
    return repeats


class Generation(Handler):
    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None:
        self.settings = settings = run_settings(stage.run)
        if settings.runs_code and not stage.owner:
            raise ForbiddenError(LOCAL_ONLY.format(OWN_CODE))
        if settings.environment:
            environments.get(settings.environment)
        self.params = settings.params()
        spec = None if settings.agent and not stage.run.model_spec else ModelSpec.parse(stage.run.model_spec)
        self.concurrency = settings.in_flight(bool(spec and providers.get(spec.provider).in_process))
        cache_of = stage.run.project_id if settings.cache else None
        self.client, self.helper = (
            make_client(each, settings, self.concurrency, database, budget, cache_of) if each else None
            for each in (spec, settings.helper)
        )
        self.clients = [client for client in (self.client, self.helper) if client]
        self._repeats = repeated_prompts(stage.run, settings) if settings.cache else {}
        self._own_agent = self._functions = None
        if settings.agent and settings.agent not in BUILT_IN_AGENTS:
            from runs.execution.own_agents import OwnAgent

            self._own_agent = OwnAgent(stage.run, settings, self.client)
        if client_functions(settings.agent, settings.tools):
            from runs.execution.client_functions import RunFunctions

            self._functions = RunFunctions(stage, settings, database)
        self._strategies = None
        if settings.has_steps:
            from runs.execution.attempts import StrategyRollouts

            models = (self.client, self.helper)
            self._strategies = StrategyRollouts(stage, settings, models, self.new_agent, database, budget)
            self.clients += self._strategies.clients
        # Stopping the user's own code may lose its state, and no other worker could take the job meanwhile.
        for client in self.clients if settings.uses_own_code else ():
            client.longest_wait_in_place = LONGEST_WAIT
        self._earlier: list[events.Event] = []
        if fork := settings.fork:
            stored = Event.objects.filter(rollout=fork.rollout, set_aside=0, seq__lte=fork.event).order_by("seq")
            self._earlier = [event.as_metered_value() for event in stored]
            if len(self._earlier) < fork.event:
                raise NotFoundError(f"Rollout {fork.rollout}, from which it was forked, is gone.")

    def new_agent(self, row: Row, repeat: int, recorder: Recorder, sample: int) -> Agent:
        settings, scenario = self.settings, row.scenario
        model, helper = self.client, self.helper
        environment = environment_for(scenario, settings.environment)(scenario)
        given = (self.params, environment, recorder, sample, settings.max_steps, settings, helper)
        if settings.agent in BUILT_IN_AGENTS:
            from evalhub.engine.tasks.agents import built_in_agent

            return built_in_agent(settings.agent, environment, recorder, settings, helper)
        if not settings.uses_own_code:
            assert model
            return Agent(model, *given, repeat=repeat)
        from evalhub.engine.worlds.supplied import supplied_tools

        supplied = supplied_tools(settings.tools, settings.mcp_server, settings.timeout, settings.pass_env)
        supplied += self._functions.tools if self._functions else []
        if self._own_agent:
            return self._own_agent.new(environment, recorder, sample, helper, supplied, repeat, self._functions)
        assert model
        return Agent(model, *given, supplied, repeat)

    def load(self, rollout_ids: list[int]) -> list[Any]:
        rollouts = Rollout.objects.filter(pk__in=rollout_ids)
        found = {values[0]: values[1:] for values in rollouts.values_list("id", "row_id", "sample", "starts")}
        pasts = load_pasts({id_: starts for id_, (_, _, starts) in found.items() if starts})
        # A client's functions were given again to resume the run, which is the go-ahead to call them again.
        for past in pasts.values() if self._functions and not self.settings.runs_code else ():
            past.is_retry = True
        rollouts.update(status=RolloutStatus.RUNNING, starts=F("starts") + 1)
        rows = load_rows({row_id for row_id, _, _ in found.values()})
        if self._strategies:
            return self._strategies.load({id_: found[id_][:2] for id_ in rollout_ids}, rows, self._repeats, pasts)
        works, fork = [], self.settings.fork
        for id_ in rollout_ids:
            row_id, sample, starts = found[id_]
            log, past = RolloutLog(Outbox(), starts), pasts.get(id_) or Past()
            recorder = ForkRecorder(fork, self._earlier, log, past) if fork else ResumingRecorder(log, past)
            sample, repeat = fork.sample if fork else sample, self._repeats.get(row_id, 0)
            works.append(RolloutWork(self, id_, rows[row_id], sample, recorder, log.outbox, repeat))
        return works

    def save(self, run: Run, batch: list[Progress]) -> None:
        said = save_resume_items(batch) + (self._strategies.save(run, batch) if self._strategies else [])
        fresh = [(each.work.rollout_id, e) for each in batch for e in each.fresh if isinstance(e, events.Event)]
        add_events((rollout_id, event_values(event)) for rollout_id, event in fresh)
        finished = [progress.work for progress in batch if progress.finished]
        update_results((work.rollout_id, work.result()) for work in finished)
        active = run.gradings.filter(stage__status__in=ACTIVE, purpose="").select_related("stage")
        for grading in active if finished else ():
            add_grading_jobs(grading, Rollout.objects.filter(pk__in=[work.rollout_id for work in finished]))
        said += [note for _, event in fresh for note in event.notes]
        said += self.after_finishing(run) if finished else []
        notes = merged_notes(run.notes, said)
        if notes != run.notes:
            run.notes = notes
            run.save(update_fields=["notes"])

    def after_finishing(self, run: Run) -> list[str]:
        """A hook for subclasses, called when some rollouts have just been stored. Returns notes for the run."""
        return []

    async def aclose(self) -> None:
        for each in (self.client, self.helper, self._strategies):
            if each:
                await each.aclose()
