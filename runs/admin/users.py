"""Changing and deleting users: their work follows a new name, and an active admin always remains."""

from collections.abc import Collection

from django.db import transaction

from evalhub.accounts.models import Role, User
from evalhub.engine.core.errors import ConflictError
from rubrics.models import RubricChange
from runs.jobs import stages
from runs.models import Note, Verdict
from runs.models.gradings import ReviewHold


@transaction.atomic
def require_another_admin(leaving: Collection[int]) -> None:
    """Refuse to demote, deactivate or delete the users with these ids, if they are the last active admins."""
    # Locked, so that two admins who demote each other at the same moment cannot both succeed.
    admins = list(User.objects.filter(role=Role.ADMIN, is_active=True).select_for_update(no_key=True).order_by("id"))
    if admins and all(admin.pk in leaving for admin in admins):
        names = " or ".join(f'"{admin.username}"' for admin in admins)
        raise ConflictError(f"That would leave no active admin. Keep {names}, or first give another user the role.")


def check_change(user: User, username: str, role: str, is_active: bool) -> None:
    """Refuse new values for a stored user that would leave no admin, or merge two reviewers' labels."""
    if role != Role.ADMIN or not is_active:
        require_another_admin([user.pk])
    old = _stored_name(user)
    if username != old and all(Verdict.objects.filter(reviewer__gt="", reviewer=n).exists() for n in (username, old)):
        raise ConflictError(
            f'Another reviewer has given labels as "{username}", and those of {old} would be mixed with them. '
            "Choose another name."
        )


@transaction.atomic
def save_change(user: User) -> None:
    """Save a stored user. Labels, notes and rubric history name their author, so they are renamed too."""
    check_change(user, user.username, user.role, user.is_active)
    old = _stored_name(user)
    user.save()
    if old == user.username:
        return
    labels = Verdict.objects.filter(reviewer__gt="", reviewer=old)
    for run_id in sorted(set(labels.values_list("grading__run", flat=True))):
        with stages.locked_run(run_id) as run:
            labels.filter(grading__run=run).update(reviewer=user.username)
            stages.results_changed(run)
    ReviewHold.objects.filter(reviewer=old).update(reviewer=user.username)
    Note.objects.filter(created_by=user).update(author=user.username)
    RubricChange.objects.filter(author=old).update(author=user.username)


@transaction.atomic
def delete_users(ids: Collection[int]) -> None:
    """Delete users. Their labels and notes stay, under their names."""
    require_another_admin(ids)
    User.objects.filter(pk__in=ids).delete()


def _stored_name(user: User) -> str:
    return User.objects.values_list("username", flat=True).get(pk=user.pk)
