from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.db import models

from evalhub.accounts.scope import UNSCOPED, current_scope, in_this_project
from evalhub.engine.core.errors import ForbiddenError


class Role(models.TextChoices):
    """Each role can do all that those before it can."""

    VIEWER = "viewer"
    RESEARCHER = "researcher"
    CURATOR = "curator"
    ADMIN = "admin"


def includes(role: str, other: str) -> bool:
    """Whether one role may do all that another may."""
    return Role.values.index(role) >= Role.values.index(other)


def _lacking(action: str, needed: str, role: str) -> ForbiddenError:
    return ForbiddenError(f"{action} needs the {needed} role, and yours{in_this_project()} is {role}.")


class User(AbstractUser):
    role = models.CharField(
        max_length=16,
        choices=Role,
        default=Role.VIEWER,
        help_text="A viewer reads. A researcher also adds suites and runs. A curator also edits rubrics. "
        "An admin also manages models, users and tokens.",
    )

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Django's admin reads these two flags. The role alone decides them.
        if self._state.adding and self.is_superuser:
            self.role = Role.ADMIN
        self.is_staff, self.is_superuser = (self.is_active and includes(self.role, r) for r in Role.values[-2:])
        super().save(*args, **kwargs)

    @property
    def role_here(self) -> str:
        """The user's role in the project that is meant."""
        if (scope := current_scope()).user == self.pk:
            return scope.roles.get(scope.project or 0, Role.VIEWER)
        if scope is UNSCOPED or self.role == Role.ADMIN:
            return self.role
        own = Member._base_manager.filter(user=self, project=scope.project)
        return own.values_list("role", flat=True).first() or self.role

    def has_role(self, role: str) -> bool:
        """Whether the user has this role in the project that is meant. "admin" is the installation's own."""
        if role == Role.ADMIN:
            return self.is_active and self.role == role and not current_scope().is_limited
        return self.is_active and includes(self.role_here, role)

    def require(self, role: str, action: str = "That") -> None:
        if self.has_role(role):
            return
        if role != Role.ADMIN:
            raise _lacking(action, role, self.role_here)
        if current_scope().is_limited:
            raise ForbiddenError(f"{action} needs an admin's token that is not limited to a project.")
        where = " of the installation" * (self.role_here == Role.ADMIN)
        raise ForbiddenError(f"{action} needs the admin role{where}, and yours is {self.role}.")

    def require_project_admin(self, action: str = "That") -> None:
        if not self.can_manage:
            raise _lacking(action, Role.ADMIN, self.role_here)

    @property
    def can_manage(self) -> bool:
        """Whether the user is an admin of the project that is meant, who manages its members and others' work."""
        return self.is_active and self.role_here == Role.ADMIN

    @property
    def can_run(self) -> bool:
        return self.has_role(Role.RESEARCHER)

    @property
    def can_curate(self) -> bool:
        return self.has_role(Role.CURATOR)

    @property
    def can_administer(self) -> bool:
        return self.has_role(Role.ADMIN)

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.has_module_perms(perm.partition(".")[0])

    def has_module_perms(self, app_label: str) -> bool:
        return self.can_curate if app_label == "rubrics" else self.can_administer


class VisibleOnly(models.Manager[Any]):
    """A manager of projects, or of their members, that leaves out the projects which the caller may not see."""

    def get_queryset(self) -> models.QuerySet[Any]:
        rows, visible = super().get_queryset(), current_scope().visible
        return (
            rows if visible is None else rows.filter(**{"pk__in" if self.model is Project else "project__in": visible})
        )


class Project(models.Model):
    """A team's runs, suites, rubrics, imports and trainings. A run's suite and rubrics are in its own project."""

    name = models.CharField(max_length=100, unique=True)
    description = models.TextField(blank=True)
    is_private = models.BooleanField(default=True, help_text="If not, it is open to every user, at their own role.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects: ClassVar[models.Manager["Project"]] = VisibleOnly()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/projects/{self.pk}/"


class Member(models.Model):
    """A user's role in a project. There it takes the place of their own role, unless that is admin."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=16, choices=Role)

    objects: ClassVar[models.Manager["Member"]] = VisibleOnly()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_is_unique")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class Token(models.Model):
    """An API token. It acts as its user. Only a hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False, help_text="It changes nothing, whatever its user's role.")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+", help_text="Its only one, if any.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    """A link that signs its user in once. Only a hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Link for {self.user}"


class Identity(models.Model):
    """Who a user is at an OpenID Connect issuer. One that an admin has added has no issuer until it is first used."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500, blank=True, editable=False)
    subject = models.CharField(max_length=255, blank=True, help_text="The issuer's id for the person.")
    email = models.EmailField(blank=True, help_text="With no subject, the first to come with it verified is linked.")

    class Meta:
        verbose_name = "single sign-on identity"
        verbose_name_plural = "single sign-on identities"
        constraints = [
            models.UniqueConstraint(
                fields=["issuer", "subject"], condition=~models.Q(subject=""), name="identity_is_unique"
            )
        ]

    def __str__(self) -> str:
        return self.email or self.subject

    def clean(self) -> None:
        self.email, self.subject = self.email.strip().lower(), self.subject.strip()
        if not (self.subject or (self.email and not self.issuer)):
            raise ValidationError("Give a subject, or for a new link an email address.")
        same = Identity.objects.filter(**{"subject": self.subject} if self.subject else {"email": self.email})
        if other := same.exclude(pk=self.pk).first():
            raise ValidationError(f"{self.subject or self.email} is linked to {other.user}. Remove that link first.")


class FailedSignIn(models.Model):
    """A try at a password, as it counts against one limit. It is stored before the password is checked."""

    limit = models.CharField(max_length=64, db_index=True, help_text="A hash, since people type passwords as names.")
    at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Try at {self.at}"
