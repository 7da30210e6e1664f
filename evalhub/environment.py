"""Reads the settings that come from environment variables and the data folder."""

import hashlib
import logging
import math
import os
import re
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import platformdirs

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.files import sync_file

SQLITE = "django.db.backends.sqlite3"
# Each commit is flushed, so a power cut loses nothing that was acknowledged. On macOS that takes fullfsync.
SQLITE_PRAGMAS = "PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON"
_SIGN_ON_NAMES = "ISSUER CLIENT_ID CLIENT_SECRET NAME ROLE DOMAINS GROUPS GROUPS_CLAIM SCOPES".split()


def data_folder() -> Path:
    home = Path(os.environ.get("EVALHUB_HOME") or platformdirs.user_data_dir("evalhub", appauthor=False))
    home = home.expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(f"{home} cannot be the data folder ({error.strerror}). Set EVALHUB_HOME to another.") from None
    return home


def make_private(home: Path, database: dict[str, Any]) -> None:
    """Keep other local users from the data, whatever the mode of a folder that was there already.

    The folder's own mode is left alone, as it may hold other things. Call this before the database is opened: SQLite
    gives its -wal and -shm files the mode of the database's.
    """
    paths = [home / name for name in ("secret-key", "uploads", "checkpoints")]
    if database["ENGINE"] == SQLITE and (name := str(database["NAME"])) != ":memory:":
        # Only a new file is opened, because closing an old one would drop this process's SQLite locks on it.
        with suppress(OSError):  # SQLite reports a file that cannot be made
            Path(name).touch(0o600, exist_ok=False)
        paths += [Path(f"{Path(name).resolve()}{suffix}") for suffix in ("", "-wal", "-shm")]
    for name in ("uploads", "checkpoints"):
        with suppress(FileExistsError):
            (home / name).mkdir(0o700)
    for path in paths:
        with suppress(FileNotFoundError, PermissionError):  # only its owner can change a file's mode
            if path.stat().st_mode & 0o077:
                path.chmod(0o700 if path.is_dir() else 0o600)


def secret_key(home: Path) -> str:
    if key := os.environ.get("EVALHUB_SECRET_KEY"):
        return key
    path = home / "secret-key"
    if not path.exists():
        # Written aside and moved into place, so that a process starting at the same moment never reads half of it.
        handle, draft = tempfile.mkstemp(dir=home)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
            sync_file(file)
        with suppress(FileNotFoundError):
            Path(draft).replace(path)
    return path.read_text().strip()


def database(home: Path, lease_seconds: float) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": SQLITE, "NAME": home / "evalhub.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        import dj_database_url

        try:
            config = dict(dj_database_url.parse(url))
        except ValueError:
            config = {}
    if config.get("ENGINE") == SQLITE:
        # A transaction takes the write lock as it begins. One that upgraded later could not wait for it.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": SQLITE_PRAGMAS}
    elif config.get("ENGINE") == "django.db.backends.postgresql":
        # A worker that freezes inside a transaction must not hold its run's lock for ever.
        idle_limit = max(lease_seconds * 2, 60) * 1000
        options = {"connect_timeout": 10, "options": f"-c idle_in_transaction_session_timeout={idle_limit:.0f}"}
    else:
        raise InputError("DATABASE_URL should be like postgresql://user:password@host:5432/name.")
    return config | {"OPTIONS": options | config.get("OPTIONS", {}), "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise InputError("REDIS_URL should be like redis://host:6379/0.")
    return ";".join(map(_verifying_certificate, url.split(";")))  # Celery takes several brokers, to fail over


def _verifying_certificate(url: str) -> str:
    """A rediss:// URL that checks the broker's certificate unless it says otherwise. By default kombu does not."""
    if not url.startswith("rediss://"):
        return url
    chosen = dict(parse_qsl(url.partition("?")[2])).get("ssl_cert_reqs")
    if chosen is None:
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    if chosen not in ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"):
        raise InputError(f'In REDIS_URL, ssl_cert_reqs should be required, optional or none, not "{chosen}".')
    return url


def public_url() -> str:
    url = os.environ.get("EVALHUB_URL", "").strip().rstrip("/")
    if url and not re.fullmatch(r"https?://[^/\s?#@]+", url):
        raise InputError(f'EVALHUB_URL should be like https://evalhub.example.com, with no path, and not "{url}".')
    return url


@dataclass(frozen=True)
class SignOn:
    """The OpenID Connect issuer that users may sign in through, and who is let in without having been added."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    role: str
    domains: list[str]
    groups: list[str]
    groups_claim: str
    scopes: list[str]


def sign_on() -> SignOn | None:
    given = {name: os.environ.get(f"EVALHUB_OIDC_{name}", "").strip() for name in _SIGN_ON_NAMES}
    if not any(given.values()):
        return None
    if missing := [f"EVALHUB_OIDC_{name}" for name in _SIGN_ON_NAMES[:3] if not given[name]]:
        raise InputError(f"Single sign-on also needs {' and '.join(missing)}.")
    # Only TLS vouches for the issuer's tokens.
    host = r"(https://[^/\s?#@]+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)"
    if not re.fullmatch(host + r"(/[^\s?#]{0,200})?", given["ISSUER"]) or "/.well-known/" in given["ISSUER"]:
        raise InputError("EVALHUB_OIDC_ISSUER should be like https://accounts.google.com, without /.well-known/.")
    if (role := given["ROLE"] or "viewer") not in ("viewer", "researcher", "curator"):
        raise InputError(f'EVALHUB_OIDC_ROLE should be viewer, researcher or curator, not "{role}".')
    domains = [each.lstrip("@") for each in given["DOMAINS"].lower().replace(",", " ").split()]
    if wrong := [each for each in domains if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", each)]:
        raise InputError(f'EVALHUB_OIDC_DOMAINS should list whole domains, like example.com, and not "{wrong[0]}".')
    return SignOn(
        issuer=given["ISSUER"],
        client_id=given["CLIENT_ID"],
        client_secret=given["CLIENT_SECRET"],
        name=given["NAME"] or "Single sign-on",
        role=role,
        domains=domains,
        groups=[each.strip() for each in given["GROUPS"].split(",") if each.strip()],
        groups_claim=given["GROUPS_CLAIM"] or "groups",
        scopes=["openid", "profile", "email", *given["SCOPES"].replace(",", " ").split()],
    )


def seconds(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f'{name} should be a number of seconds above 0, not "{text}".')


def log_level() -> str:
    level = (os.environ.get("EVALHUB_LOG_LEVEL") or "WARNING").upper()
    if level not in logging.getLevelNamesMapping():
        raise InputError(f'EVALHUB_LOG_LEVEL should be DEBUG, INFO, WARNING or ERROR, not "{level}".')
    return level


def package_folder(name: str) -> Path:
    """Where a package is, without the cost of importing it."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is not installed"
    return Path(spec.origin).parent


def fingerprint(paths: list[Path]) -> str:
    """Changes when any of these files does, so that browsers may cache them for good."""
    return hashlib.sha256(repr([path.stat().st_mtime_ns for path in paths]).encode()).hexdigest()[:10]
