"""The handler that tries the scripted cheats on a run's coding tasks."""

from dataclasses import dataclass, field
from typing import Any

from evalhub.engine.audit.cheating import CheatRecord, try_cheats
from evalhub.engine.core.errors import ForbiddenError, HaltError
from evalhub.engine.core.scenario import Scenario
from evalhub.engine.core.text import dumps
from evalhub.engine.grading.decision import Marked
from evalhub.engine.providers.budget import Budget
from evalhub.engine.sandboxes.choosing import BACKENDS
from evalhub.engine.tasks.slots import usual_count
from evalhub.engine.worlds.options import WorldOptions
from runs.audit.cheats import record_in
from runs.audit.probing import PASSED_VARIABLES, sandbox_options
from runs.execution.writer import NewScore, add_scores
from runs.jobs.caller import LOCAL_ONLY
from runs.jobs.database import Database
from runs.jobs.handler import Handler, Progress, failure_text
from runs.models import Rollout, Run, Stage, Verdict
from runs.results.transcripts import load_rows


@dataclass(slots=True)
class CheatingWork:
    rollout_id: int
    scenario: Scenario
    options: WorldOptions
    record: CheatRecord
    produced: list[CheatRecord] = field(default_factory=list)
    """A copy of the record after each attempt, so that an audit that is interrupted repeats none."""
    error: str = ""

    async def run(self) -> None:
        try:
            await try_cheats(self.scenario, self.options, self.record, self._keep)
        except HaltError:
            raise
        except Exception as error:
            self.error = failure_text(error, self.rollout_id)

    def _keep(self) -> None:
        self.produced.append(self.record.model_copy(update={name: dict(side) for name, side in self.record}))


class Cheating(Handler):
    def __init__(self, stage: Stage, database: Database, budget: Budget) -> None:
        assert stage.grading
        self.grading, self._options = stage.grading, sandbox_options(stage.run)
        if self._options.pass_env and not stage.owner:
            raise ForbiddenError(LOCAL_ONLY.format(PASSED_VARIABLES))
        self.clients, self.concurrency = [], usual_count()

    def load(self, rollout_ids: list[int]) -> list[Any]:
        row_of = dict(Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row"))
        rows = load_rows(set(row_of.values()))
        stored = dict(self.grading.scores.filter(rollout__in=rollout_ids).values_list("rollout", "steps"))
        real = Verdict.objects.filter(grading=self.grading.baseline_id, rollout__in=rollout_ids, reviewer="")
        details = dict(real.values_list("rollout", "details"))
        return [
            CheatingWork(id_, rows[row_of[id_]].scenario, self._like(details.get(id_)), record_in(stored.get(id_)))
            for id_ in rollout_ids
        ]

    def _like(self, details: dict[str, Any] | None) -> WorldOptions:
        """The options with the back end that the real rollout had, since a hole is that back end's."""
        used = (details or {}).get("sandbox")
        is_usable = used in tuple(BACKENDS) and used != "none" and not self.grading.run.is_imported
        return self._options.model_copy(update={"sandbox": used}) if is_usable else self._options

    def save(self, run: Run, batch: list[Progress]) -> None:
        scores = []
        for each in (each for each in batch if each.fresh or each.finished):
            record = each.work.record if each.finished else each.fresh[-1]
            marked = Marked(None, [], error=each.work.error or record.error)
            steps = dumps(record.model_dump(exclude_defaults=True))
            scores.append(NewScore(self.grading.pk, each.work.rollout_id, marked, steps=steps))
        self.grading.scores.filter(rollout__in=[each.rollout for each in scores]).delete()
        add_scores(scores)

    async def aclose(self) -> None:
        pass
