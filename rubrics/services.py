"""Storing rubrics, and taking a version from draft to published to retired."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from evalhub.accounts.models import User
from evalhub.accounts.scope import project_meant
from evalhub.engine.core import criteria as values
from evalhub.engine.core.criteria import PER_SCENARIO, Rules
from evalhub.engine.core.errors import ConflictError, InputError, NotFoundError
from evalhub.engine.core.text import clean_text, digest, shorten
from evalhub.engine.formats.rubrics import RubricFile, read_rubric
from evalhub.engine.formats.tables import Source
from evalhub.engine.grading.rubric import check_criteria, check_graders, identities
from evalhub.engine.grading.rubric_diff import diff_criteria, diff_rules, in_words
from evalhub.examples import RUBRICS
from rubrics.models import Criterion, Rubric, RubricChange, RubricVersion, VersionStatus
from rubrics.queries import curated

MAX_DETAILS = 200
Criteria = Sequence[values.Criterion]


def check_name(name: str) -> str:
    name = clean_text(name).strip()
    if not 0 < len(name) <= 200 or "@" in name:
        raise InputError('A rubric\'s name needs 1 to 200 characters, and no "@", which marks a version.')
    if name == PER_SCENARIO:
        raise InputError(f'"{PER_SCENARIO}" stands for each scenario\'s own rubric. Choose another name.')
    return name


def named_rubric(name: str, description: str = "") -> Rubric:
    """Get or create the rubric with this name, and lock it. Call it in a transaction."""
    rubric, _ = Rubric.objects.get_or_create(
        project_id=project_meant(), name=check_name(name), shared=True, defaults={"description": description}
    )
    lock(rubric)
    return rubric


def lock(rubric: Rubric) -> None:
    Rubric.objects.select_for_update(no_key=True).get(pk=rubric.pk)


def stamp_of(version: RubricVersion | None) -> str:
    """A hash of a version's rules and criteria."""
    return digest([asdict(version.rules), [each.to_dict() for each in version.as_values()]]) if version else ""


def page_stamp(rubric_id: int) -> str:
    """A hash of all that a rubric's edit page can change, to detect a form that is out of date."""
    rubric = Rubric.objects.get(pk=rubric_id)
    return digest([rubric.name, rubric.description, stamp_of(curated(rubric.versions).first())])


def _require_own_draft(rubric: Rubric, user: User | None) -> None:
    """Refuse to destroy a draft that somebody else edited last. The rubric must be locked."""
    draft = rubric.versions.filter(status=VersionStatus.DRAFT).select_related("created_by").first()
    if draft and draft.created_by != user:
        editor = draft.created_by.username if draft.created_by else "somebody else"
        raise ConflictError(
            f"The draft {draft} was last edited by {editor}, and this would destroy that work. "
            'Read it first. To go ahead, add --force (in the API, "force").'
        )


def _has_content(version: RubricVersion, criteria: Criteria, rules: Rules) -> bool:
    return version.rules == rules and version.as_values() == list(criteria)


@transaction.atomic
def store_rubric(
    file: RubricFile, user: User | None = None, draft: bool = False, reuse: bool = False, force: bool = False
) -> RubricVersion:
    """Make a file its name's latest published version, or its draft. With `reuse`, any equal version serves.

    Only with `force` does it replace a draft that somebody else edited last. A description has no versions, so
    only a file that is published without `reuse` replaces one, and the history then keeps the old one.
    """
    rubric = named_rubric(file.name, file.description)
    if draft:
        latest = curated(rubric.versions).first()
        if not force and not (latest and _has_content(latest, file.criteria, file.rules)):
            _require_own_draft(rubric, user)
        version = save_draft(rubric, file.criteria, file.rules, user, action="Imported a file as the draft")
    else:
        version = _publish_file(rubric, file, user, reuse)
    if file.description not in ("", rubric.description) and not (rubric.description and (draft or reuse)):
        details = [f"Description: {rubric.description or 'none'} → {file.description}"]
        record(rubric, version.number, "Changed its description", user, details)
        version.rubric.description = file.description
        version.rubric.save(update_fields=["description"])
    return version


def _publish_file(rubric: Rubric, file: RubricFile, user: User | None, reuse: bool) -> RubricVersion:
    versions = list(curated(rubric.versions).prefetch_related("criteria"))
    newest = next((version for version in versions if version.status == VersionStatus.PUBLISHED), None)
    usable = (v for v in versions if reuse or v == newest or v.status == VersionStatus.DRAFT)
    if same := next((version for version in usable if _has_content(version, file.criteria, file.rules)), None):
        return publish(same, user) if same.status == VersionStatus.DRAFT else same
    number = versions[0].number + 1 if versions else 1
    if versions and versions[0].status == VersionStatus.DRAFT:  # somebody's draft is kept, and stays the last
        RubricVersion.objects.filter(pk=versions.pop(0).pk).update(number=number)
        number -= 1
    version = RubricVersion(rubric=rubric, number=number, created_by=user)
    return _write(version, versions[0] if versions else None, file.criteria, file.rules, user, "Published a file")


def store_if_packaged(name: str) -> None:
    """Store a rubric that ships with EvalHub, on its first use. From then on it is curated like any other."""
    if name in RUBRICS and not Rubric.objects.filter(project=project_meant(), name=name, shared=True).exists():
        store_rubric(read_rubric(Source.from_path(RUBRICS[name])))


@transaction.atomic
def save_draft(
    rubric: Rubric,
    criteria: Criteria,
    rules: Rules,
    user: User | None = None,
    action: str = "Edited the draft",
) -> RubricVersion:
    """Store criteria and rules as the rubric's draft. If they equal its latest version, return that unchanged."""
    lock(rubric)
    latest = curated(rubric.versions).first()
    if latest and _has_content(latest, criteria, rules):
        return latest
    if latest and latest.status == VersionStatus.DRAFT:
        return _write(latest, latest, criteria, rules, user, action)
    number = latest.number + 1 if latest else 1
    version = RubricVersion(rubric=rubric, number=number, status=VersionStatus.DRAFT, created_by=user)
    return _write(version, latest, criteria, rules, user, action)


def _write(
    version: RubricVersion, base: RubricVersion | None, criteria: Criteria, rules: Rules, user: User | None, action: str
) -> RubricVersion:
    check_criteria(criteria, rules)
    check_graders(criteria)
    changes = diff_rules(base.rules if base else Rules(), rules)
    changes += diff_criteria(base.as_values() if base else [], criteria)
    version.scoring, version.verdicts, version.created_by = rules.scoring, rules.verdicts, user
    version.save()
    version.criteria.all().delete()
    Criterion.objects.bulk_create(_rows(version, criteria))
    record(version.rubric, version.number, action, user, [in_words(change) for change in changes])
    return version


def record(rubric: Rubric, number: int, action: str, user: User | None, details: Sequence[str] = ()) -> None:
    """Add an entry to the rubric's history."""
    kept = [*details[:MAX_DETAILS], *([f"And {len(details) - MAX_DETAILS:,} more."] * (len(details) > MAX_DETAILS))]
    RubricChange.objects.create(
        rubric=rubric, number=number, action=action, details=kept, author=user.username if user else ""
    )


def _locked_status(version: RubricVersion) -> str:
    """Lock the version's rubric, refresh the version's status and number, and return the status."""
    lock(version.rubric)
    if not (found := RubricVersion.objects.filter(pk=version.pk).values_list("status", "number").first()):
        raise NotFoundError(f"{version} has been discarded.")
    version.status, version.number = found
    return version.status


@transaction.atomic
def publish(version: RubricVersion, user: User | None = None) -> RubricVersion:
    """Publish a draft, or a retired version again."""
    if (status := _locked_status(version)) != VersionStatus.PUBLISHED:
        version.status = VersionStatus.PUBLISHED
        version.save(update_fields=["status"])
        record(version.rubric, version.number, "Published" + " again" * (status == VersionStatus.RETIRED), user)
    return version


@transaction.atomic
def retire(version: RubricVersion, user: User | None = None) -> RubricVersion:
    """Keep new gradings from using a version. Those that have used it stay as they are."""
    if (status := _locked_status(version)) == VersionStatus.DRAFT:
        raise ConflictError(f"{version} is a draft, so it can be discarded, but not retired.")
    if status == VersionStatus.PUBLISHED:
        version.status = VersionStatus.RETIRED
        version.save(update_fields=["status"])
        record(version.rubric, version.number, "Retired", user)
    return version


@transaction.atomic
def discard(version: RubricVersion, user: User | None = None, force: bool = False) -> None:
    """Delete a draft, and its rubric too if that was never published. Another user's draft needs `force`."""
    if _locked_status(version) != VersionStatus.DRAFT:
        raise ConflictError(f"{version} has been published, so it can be retired, but not discarded.")
    rubric = version.rubric
    if not force:
        _require_own_draft(rubric, user)
    record(rubric, version.number, "Discarded the draft", user)
    RubricVersion.objects.filter(pk=version.pk).delete()
    if not rubric.versions.exists():
        Rubric.objects.filter(pk=rubric.pk).delete()


def check_usable(version: RubricVersion) -> None:
    if version.status != VersionStatus.PUBLISHED:
        state = "a draft" if version.status == VersionStatus.DRAFT else "retired"
        raise ConflictError(f"{version} is {state}, so it cannot grade. Publish it first, or name another version.")


def fixed_version(rubric: Rubric, number: int, criteria: Criteria, rules: Rules, status: str) -> RubricVersion:
    """Store a version that will never be edited, with no entry in the history."""
    version = RubricVersion.objects.create(rubric=rubric, number=number, status=status, **asdict(rules))
    Criterion.objects.bulk_create(_rows(version, criteria))
    return version


def store_scenario_rubrics(named: Sequence[tuple[str, Criteria, Rules]]) -> list[RubricVersion]:
    """Store an unshared rubric with one published version for each of a suite's rows."""
    rubrics = Rubric.objects.bulk_create(Rubric(name=shorten(name), shared=False) for name, _, _ in named)
    versions = RubricVersion.objects.bulk_create(
        RubricVersion(rubric=rubric, number=1, **asdict(rules))
        for rubric, (_, _, rules) in zip(rubrics, named, strict=True)
    )
    Criterion.objects.bulk_create(
        (row for version, (_, criteria, _) in zip(versions, named, strict=True) for row in _rows(version, criteria)),
        batch_size=2000,
    )
    return versions


def store_foreign_version(name: str, description: str, number: int, criteria: Criteria, rules: Rules) -> RubricVersion:
    """Store a version from another installation as an unshared rubric, unless it is here already."""
    named = Rubric.objects.filter(project=project_meant(), name=name, shared=True)
    own = curated(RubricVersion.objects.filter(rubric__in=named, number=number)).first()
    if own and own.status != VersionStatus.DRAFT and _has_content(own, criteria, rules):
        return own
    rubric = Rubric.objects.create(name=name, description=description, shared=False)
    return fixed_version(rubric, number, criteria, rules, VersionStatus.PUBLISHED)


def _rows(version: RubricVersion, criteria: Criteria) -> list[Criterion]:
    return [
        Criterion(version=version, position=position, identity=identity, **criterion.to_dict())
        for position, (criterion, identity) in enumerate(zip(criteria, identities(criteria), strict=True), 1)
    ]
