"""Which user an OpenID Connect identity is, who may sign in for the first time, and linking a user to an identity."""

import re
from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q

from evalhub.accounts.models import Identity, User
from evalhub.accounts.services import add_user, save_checked
from evalhub.engine.core.errors import ConflictError, ForbiddenError, InputError
from evalhub.engine.core.text import clean_text, digest, shorten
from evalhub.environment import SignOn

GOOGLE = "https://accounts.google.com"
MAX_SUBJECT_LENGTH = 255


def user_for(claims: Mapping[str, Any], config: SignOn) -> User:
    """The user whom an issuer's checked claims stand for. A name or an address alone never finds a user."""
    subject = claims.get("sub")
    if not isinstance(subject, str) or not 0 < len(subject) <= MAX_SUBJECT_LENGTH or subject != clean_text(subject):
        raise InputError(f"{config.name} did not say who you are.")
    issuer, email = config.issuer.rstrip("/"), _verified_email(claims)
    try:
        with transaction.atomic():
            identity = Identity.objects.filter(issuer=issuer, subject=subject).first() or _awaited(subject, email)
            identity = identity or Identity(user=_newcomer(claims, email, config))
            if not identity.user.is_active:
                raise ForbiddenError("Your user has been deactivated. Ask an admin.")
            if not identity.issuer:
                identity.issuer, identity.subject, identity.email = issuer, subject, email
                identity.save()
            return identity.user
    except IntegrityError:
        raise ConflictError("You were being signed in twice at once. Try again.") from None


def _verified_email(claims: Mapping[str, Any]) -> str:
    """In lower case, or empty. Only ASCII counts, because other letters can turn into it in lower case."""
    email, is_verified = claims.get("email"), claims.get("email_verified")
    if (is_verified is True or is_verified == "true") and isinstance(email, str) and len(email) <= 254:
        return email.lower() if re.fullmatch(r"[!-?A-~]+@[A-Za-z0-9.-]+", email) else ""
    return ""


def _awaited(subject: str, email: str) -> Identity | None:
    """The link that an admin has made for this person, and that nobody has used yet."""
    waiting = Identity.objects.select_for_update().filter(issuer="")
    return waiting.filter(subject=subject).first() or (
        waiting.filter(subject="", email=email).first() if email else None
    )


def _newcomer(claims: Mapping[str, Any], email: str, config: SignOn) -> User:
    who = f'{email or "You"} ({"" if email else "with no verified address, "}subject "{claims["sub"]}")'
    if not _is_admitted(claims, email, config):
        raise ForbiddenError(
            f"{who} signed in at {config.name}, but that gives no access here. Ask an admin to add you."
        )
    wanted = shorten(re.sub(r"[^A-Za-z0-9.+_-]", "", str(claims.get("preferred_username") or "")), 100)
    same = Q(is_active=False, username__iexact=wanted)
    if email:
        same |= Q(username__iexact=email) | Q(email__iexact=email) | Q(identities__email=email)
    if User.objects.filter(same).exists():
        raise ForbiddenError(f"{who} may be a user that is here already. Ask an admin to link it to your sign-on.")
    # A name that people choose for themselves gets a suffix, so that nobody can pass for an earlier reviewer.
    is_usable = re.fullmatch(r"[\w.+@-]{1,150}", email)
    name = email if is_usable else f"{wanted[:90] or 'user'}-{digest([config.issuer, claims['sub']])[:6]}"
    return add_user(name, config.role)


def _is_admitted(claims: Mapping[str, Any], email: str, config: SignOn) -> bool:
    """Whether an unknown person meets every rule that is set. With none, nobody does."""
    groups = claims.get(config.groups_claim)
    groups = groups if isinstance(groups, list) else [groups]
    in_domain = email.rpartition("@")[2] in config.domains
    if config.issuer.rstrip("/") == GOOGLE:  # a personal Google account keeps a work address after its owner has left
        in_domain = in_domain and bool(claims.get("hd"))
    rules = [in_domain] * bool(config.domains) + [any(each in config.groups for each in groups)] * bool(config.groups)
    return bool(rules) and all(rules)


def await_identity(user: User, email: str, subject: str) -> Identity:
    """Link a user to whoever next signs on with this verified address, or this subject, in place of earlier links."""
    identity = Identity(user=user, email=email, subject=subject)
    with transaction.atomic():
        user.identities.all().delete()
        save_checked(identity)
    return identity
