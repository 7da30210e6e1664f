"""The handlers of the operations that store and read rubrics, and that change a version's status."""

from evalhub.engine.formats.rubrics import RubricFile, read_rubric, write_yaml
from evalhub.engine.grading.rubric_diff import diff_criteria, diff_rules, in_words
from evalhub.operations.base import Download, Rows
from evalhub.operations.rubrics import (
    DiffRubric,
    DiscardRubric,
    ExportRubric,
    FindRubric,
    GetRubric,
    GetRubricHistory,
    ListRubrics,
    OfRubric,
    PublishRubric,
    RetireRubric,
    RubricDiff,
    RubricDifference,
    RubricEvent,
    RubricHistory,
    StoredCriterion,
    StoredRubric,
    StoreRubric,
)
from rubrics import services
from rubrics.models import Rubric, RubricVersion
from rubrics.queries import curated, find_version, shared_versions
from runs.jobs.caller import Caller
from runs.results.lookup import find_row


def shared_version(request: OfRubric) -> RubricVersion:
    """The version that a request names, if it can be curated. A scenario's or a bundle's own can only be read."""
    return find_row(shared_versions().prefetch_related(None), request.rubric)


def _any_version(id_: int) -> RubricVersion:
    return find_row(curated(RubricVersion.objects), id_)


def _result(version: RubricVersion) -> StoredRubric:
    about = {"name": version.rubric.name, "description": version.rubric.description, "version": version.number}
    about["project"] = version.rubric.project.name
    return StoredRubric.of(version, criteria=list(map(StoredCriterion.of, version.criteria.all())), **about)


def add_rubric(request: StoreRubric, caller: Caller) -> StoredRubric:
    rubric = read_rubric(request.file.source())
    rubric.name = request.name or rubric.name
    return _result(services.store_rubric(rubric, caller.user, request.draft, request.reuse, request.force))


def list_rubrics(request: ListRubrics, caller: Caller) -> Rows[StoredRubric]:
    wanted = {"rubric__name": request.name, "status": request.status}
    versions = shared_versions().select_related("rubric__project")
    return Rows(versions.filter(**{name: value for name, value in wanted.items() if value}), _result, "-id")


def get_rubric(request: GetRubric, caller: Caller) -> StoredRubric:
    return _result(_any_version(request.rubric))


def look_up_rubric(request: FindRubric, caller: Caller) -> StoredRubric:
    services.store_if_packaged(request.reference.partition("@")[0])
    return _result(find_version(request.reference))


def export(request: ExportRubric, caller: Caller) -> Download:
    version = _any_version(request.rubric)
    file = RubricFile(version.rubric.name, version.rubric.description, version.as_values(), version.rules)
    return Download([write_yaml(file).encode()], "application/yaml", f"{file.name}.yaml")


def publish(request: PublishRubric, caller: Caller) -> StoredRubric:
    return _result(services.publish(shared_version(request), caller.user))


def retire(request: RetireRubric, caller: Caller) -> StoredRubric:
    return _result(services.retire(shared_version(request), caller.user))


def discard(request: DiscardRubric, caller: Caller) -> None:
    services.discard(shared_version(request), caller.user, request.force)


def diff(request: DiffRubric, caller: Caller) -> RubricDiff:
    return diff_versions(_any_version(request.before) if request.before else None, _any_version(request.rubric))


def diff_versions(before: RubricVersion | None, after: RubricVersion) -> RubricDiff:
    """What changed between two versions. By default `before` is the one that precedes `after`."""
    before = before or curated(after.rubric.versions).filter(number__lt=after.number).first()
    changes = diff_rules(before.rules, after.rules) if before else []
    changes += diff_criteria(before.as_values() if before else [], after.as_values())
    differences = [RubricDifference.of(change, summary=in_words(change)) for change in changes]
    return RubricDiff(before=str(before) if before else None, after=str(after), changes=differences)


def history(request: GetRubricHistory, caller: Caller) -> RubricHistory:
    return RubricHistory(changes=history_of(_any_version(request.rubric).rubric))


def history_of(rubric: Rubric) -> list[RubricEvent]:
    changes = rubric.changes.order_by("-id")
    return [RubricEvent.of(change, version=change.number, author=change.author or None) for change in changes]
