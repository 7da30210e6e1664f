"""Deleting a version of a suite. One that a run or a training uses is kept: deleting never takes results with it."""

import secrets

from django.db import transaction

from evalhub.accounts.models import Role
from evalhub.engine.core.errors import ConflictError, NotFoundError
from evalhub.operations.suites import DeleteSuite
from runs.db import space
from runs.execution.hidden_runs import delete_hidden, new_claimed_import
from runs.jobs.caller import Caller
from runs.models import Suite, Training
from runs.suites.usage import runs_of

NAMED = 5


def why_kept(suite: Suite) -> str:
    """Why a suite cannot be deleted, with the way out, or "" if it can be."""
    trainings = Training.objects.filter(project=suite.project_id).values_list("id", "suite", "evaluate_on")
    users = {
        "training": [id_ for id_, own, others in trainings if suite.pk in (own, *others)],
        "run": list(runs_of(suite).order_by("id").values_list("id", flat=True)),
    }
    for kind, ids in users.items():
        if ids:
            named = ", ".join(map(str, ids[:NAMED])) + ", …" * (len(ids) > NAMED)
            users_of, them = (f"{kind}s", "those") if len(ids) > 1 else (kind, "that")
            return f"{suite} cannot be deleted while it is used by {users_of} {named}. Delete {them} first."
    if benchmark := Suite.objects.filter(examples=suite).first():
        return f"{suite} holds the examples of {benchmark}, and is deleted with that."
    return ""


def delete_suite(request: DeleteSuite, caller: Caller) -> None:
    with transaction.atomic():
        if not (suite := Suite.objects.select_for_update(of=["self"]).filter(pk=request.suite).first()):
            raise NotFoundError(f"There is no suite {request.suite}.")
        caller.require_own_or_admin(bool(caller.user and suite.created_by_id == caller.user.pk), "Deleting this suite")
        if not suite.for_training:  # its scenarios could then be trained on, wherever else they are
            caller.require(Role.CURATOR, "Deleting a suite that is not for training")
        if reason := why_kept(suite):
            raise ConflictError(reason)
        job, examples = new_claimed_import(files=[]), suite.examples
        Suite.objects.filter(pk=suite.pk).update(draft_of=job, name=secrets.token_hex(16))
        if examples and not why_kept(examples):
            Suite.objects.filter(pk=examples.pk).update(draft_of=job, name=secrets.token_hex(16))
    delete_hidden(job)
    space.give_back()
