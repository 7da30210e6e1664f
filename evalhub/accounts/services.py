"""Making users, tokens and sign-in links, and finding whom a secret stands for."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils import timezone

from evalhub.accounts.models import Role, SignInLink, Token, User
from evalhub.engine.core.errors import InputError, NotFoundError
from evalhub.engine.core.text import clean_text

FIRST_USER = "admin"
LINK_LIFETIME = timedelta(hours=24)


def _digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(clean_text(secret).encode()).hexdigest()


def find_user(username: str = "") -> User:
    """The named user, or else the first active admin, who is made if there is none."""
    if username:
        if user := User.objects.filter(username=clean_text(username)).first():
            return user
        raise NotFoundError(f'There is no user "{username}". Add one with: evalhub user add NAME')
    if user := User.objects.filter(role=Role.ADMIN, is_active=True).order_by("id").first():
        return user
    taken = User.objects.filter(username=FIRST_USER).exists()
    name = f"{FIRST_USER}-{secrets.token_hex(2)}" if taken else FIRST_USER
    return User.objects.get_or_create(username=name, defaults={"role": Role.ADMIN, "password": make_password(None)})[0]


def save_checked(row: Model) -> None:
    """Save a row, or raise `InputError` with what its model finds wrong with it."""
    try:
        row.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    row.save()


def add_user(username: str, role: str) -> User:
    user = User(username=clean_text(username), role=role, password=make_password(None))
    save_checked(user)
    return user


def create_token(user: User, name: str, read_only: bool = False, project: int | None = None) -> str:
    name = clean_text(name).strip()
    if not 0 < len(name) <= 100:
        raise InputError("A token needs a name of 1 to 100 characters.")
    secret = f"evh_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret), read_only=read_only, project_id=project)
    return secret


def find_token(secret: str) -> Token | None:
    return Token.objects.filter(digest=_digest(secret), user__is_active=True).select_related("user").first()


def create_link_path(user: User) -> str:
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.filter(expires_at__lt=timezone.now()).delete()
    SignInLink.objects.create(user=user, digest=_digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return f"/sign-in/{secret}/"


def anyone_has_signed_in() -> bool:
    return User.objects.filter(last_login__isnull=False).exists()


def redeem_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests that race, only the one whose delete finds the row gets in.
    if not (link and SignInLink.objects.filter(pk=link.pk).delete()[0]):
        return None
    if link.user.last_login is None:  # until now, each start of the server may have left a link in its log
        SignInLink.objects.filter(user=link.user).delete()
    return link.user
