"""The handlers of the operations on rubrics."""

from evalhub.engine.formats.rubrics import read_rubric
from evalhub.operations.rubrics import StoredRubric, StoreRubric
from rubrics.queries import version_fields
from rubrics.services import store_rubric
from runs.jobs.caller import Caller


def add_rubric(request: StoreRubric, caller: Caller) -> StoredRubric:
    rubric = read_rubric(request.file.source())
    rubric.name = request.name or rubric.name
    version = store_rubric(rubric, caller.user, request.draft, request.reuse, request.force)
    return StoredRubric.model_validate(version_fields(version))
