from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models

from evalhub.engine.core.errors import ForbiddenError


class Role(models.TextChoices):
    """Each role can do all that those before it can."""

    VIEWER = "viewer"
    RESEARCHER = "researcher"
    CURATOR = "curator"
    ADMIN = "admin"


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
        self.is_staff, self.is_superuser = self.can_curate, self.can_administer
        super().save(*args, **kwargs)

    def has_role(self, role: str) -> bool:
        return self.is_active and Role.values.index(self.role) >= Role.values.index(role)

    def require(self, role: str, action: str = "That") -> None:
        if not self.has_role(role):
            raise ForbiddenError(f"{action} needs the {role} role, and yours is {self.role}.")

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


class Token(models.Model):
    """An API token. It acts as its user. Only a hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False, help_text="It changes nothing, whatever its user's role.")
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


class FailedSignIn(models.Model):
    """A try at a password, as it counts against one limit. It is stored before the password is checked."""

    limit = models.CharField(max_length=64, db_index=True, help_text="A hash, since people type passwords as names.")
    at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"Try at {self.at}"
