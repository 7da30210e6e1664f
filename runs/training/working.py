"""Carries out a training job in this process."""

import logging
import os
import shutil
from collections.abc import Callable

from django.db import transaction

from evalhub.accounts.scope import working_in
from evalhub.engine.core.errors import EvalHubError, HaltError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.engine.training.recipe import recipes
from evalhub.operations.training_jobs import NewEvaluation
from runs.db import outages
from runs.jobs.caller import Caller
from runs.jobs.lease import LostError, StoppedError, claim_one, release
from runs.models import Status, Training
from runs.results.lookup import find_run
from runs.training.evaluation import settings_of, start_evaluation
from runs.training.histories import stored_histories
from runs.training.host import Show, StoredHost
from runs.training.jobs import drop_steps
from runs.training.lease import TrainingLease

logger = logging.getLogger(__name__)


def work_on(training_id: int, should_stop: Callable[[], bool], show: Show = lambda *_: None) -> None:
    """Claim a training, carry it out, and start the runs that evaluate it."""
    if not (training := claim_one(Training, training_id)):
        return
    status, reason = Status.PAUSED, ""
    with working_in(training.project_id), TrainingLease(training, should_stop) as lease:
        try:
            _train(lease, show)
            if training.evaluate_on:
                with lease.write():
                    caller = Caller(training.created_by, training.worker if training.is_owned else "")
                    start_evaluation(training, NewEvaluation(), caller)
            status = Status.COMPLETED
            shutil.rmtree(training.folder / "state", ignore_errors=True)
        except LostError:
            return
        except StoppedError as error:
            status, reason = (Status.PAUSED, str(error)) if training.is_owned else (Status.QUEUED, "")
        except (EvalHubError, OSError) as error:
            reason = str(error)
        except Exception as error:
            logger.exception("Training %s failed", training.pk)
            reason = f"It failed: {shorten(repr(error), 500)}"
    outages.retry(lambda: _release(lease, status, reason), should_stop)


@transaction.atomic
def _release(lease: TrainingLease, status: str, reason: str) -> None:
    unless_cancelled = lease.held if status == Status.COMPLETED else lease.held.filter(status=Status.RUNNING)
    unless_cancelled.update(status=status, reason=clean_text(reason))
    release(lease.held)


def _train(lease: TrainingLease, show: Show) -> None:
    training, settings = lease.job, settings_of(lease.job)
    if training.model_step == settings.steps:
        return
    if training.saved_step and not (training.folder / "state").is_dir():
        raise HaltError(f"Its checkpoint is not in {training.folder}. Workers on the gpu queue must share that folder.")
    drop_steps(training, training.saved_step)  # the weights that they led to were lost
    with lease.write(step=training.saved_step):
        recipe = recipes.get(settings.recipe)
    stored = stored_histories(find_run(settings.from_run), recipe.reads_run, training.rows) if settings.from_run else {}
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from evalhub.engine.training.session import Session

    with StoredHost(lease, show) as host:
        Session(recipe(settings, training.rows, stored), host, training.saved_step).run()
