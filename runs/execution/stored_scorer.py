"""A stored grading, ready to mark transcripts: for grading itself, and for a strategy that asks as it goes."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import QuerySet

from evalhub.engine.core.errors import ForbiddenError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.asking import Answer, Asker, Memory
from evalhub.engine.grading.decision import Marked
from evalhub.engine.grading.grader import ClientGrader, graders
from evalhub.engine.grading.scorer import Scorer
from evalhub.engine.providers.budget import Budget
from evalhub.engine.providers.provider import providers
from evalhub.engine.providers.spec import ModelSpec
from rubrics.queries import LoadedVersion, load_versions
from runs.db import bulk
from runs.execution.sandbox_plans import UNCONFINED
from runs.jobs.caller import LOCAL_ONLY
from runs.jobs.database import Database
from runs.jobs.handler import make_client
from runs.models import Grading, JudgeAnswer, Rollout, Stage
from runs.models.settings import StoredGradingSettings, grades_with_code


class StoredScorer(Scorer):
    def __init__(self, grading: Grading, stage: Stage, database: Database, budget: Budget) -> None:
        self.grading, self.settings = grading, (settings := StoredGradingSettings.parse(grading.settings))
        if not stage.owner and grades_with_code(grading.grader, grading.settings):
            raise ForbiddenError(
                LOCAL_ONLY.format(UNCONFINED if settings.is_unconfined else f"The {grading.grader} grader")
            )
        grader = graders.get(grading.grader)(settings.grader_options) if grading.grader else None
        if isinstance(grader, ClientGrader) and stage.pk:
            from runs.execution.client_functions import FunctionGrader

            grader = FunctionGrader(grading.grader, stage, settings, database)
        specs = [ModelSpec.parse(spec) for spec in (grading.judge_spec, *grading.panel) if spec]
        self.limits = [settings.in_flight(providers.get(spec.provider).in_process) for spec in specs]
        self.clients = [
            make_client(spec, settings, n, database, budget) for spec, n in zip(specs, self.limits, strict=True)
        ]
        askers = [
            Asker(client, settings.judge_params(), settings.judge_max_characters, settings.judge_without_images)
            for client in self.clients
        ]
        together = settings.judge_mode == "together"
        super().__init__(grader, askers, grading.rules, together, settings.judge_explains, settings.sandbox)

    async def mark(self, row: Row, transcript: Transcript, rubric: LoadedVersion | None, memory: Memory) -> Marked:
        return await self.score(row, transcript, rubric.criteria if rubric else (), memory)

    def rubrics(self, rollout_ids: list[int]) -> dict[int, LoadedVersion]:
        """Each rollout's rubric, by its id. It is empty if the grading has a grader."""
        own = () if self.grader else Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row__rubric_id")
        return loaded_rubrics(((id_, self.grading.rubric_for(version)) for id_, version in own), None)


def rubrics_for(rollout_ids: list[int], shared: int | None) -> dict[int, LoadedVersion]:
    return loaded_rubrics(Rollout.objects.filter(pk__in=rollout_ids).values_list("id", "row__rubric_id"), shared)


def loaded_rubrics(own: Iterable[tuple[int, int | None]], shared: int | None) -> dict[int, LoadedVersion]:
    """Load a rubric for each id in `own`: the `shared` version if there is one, or else the version beside the id."""
    version_of = {id_: shared or version or 0 for id_, version in own}
    versions = load_versions(set(version_of.values()))
    return {id_: versions[version] for id_, version in version_of.items()}


def memories_of(stored: QuerySet[JudgeAnswer], payer: int | None) -> dict[int, Memory]:
    """Stored judges' answers by rollout. Those that `payer` did not pay for count as reused."""
    memories: dict[int, Memory] = defaultdict(Memory)
    for rollout, key, paid_by, body in stored.order_by("id").values_list("rollout", "key", "paid_by", "body"):
        memories[rollout].known[key] = Answer.from_text(body, reused=paid_by != payer)
    return memories


def store_answers(answers: Iterable[tuple[int, str, Answer]], payer: int) -> None:
    rows = ((rollout, key, answer.to_text(), payer) for rollout, key, answer in answers)
    bulk.insert(JudgeAnswer, ("rollout_id", "key", "body", "paid_by"), rows)
