"""Reads the settings that come from environment variables and the data folder."""

import hashlib
import logging
import math
import os
import re
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import platformdirs

from evalhub.engine.core.errors import InputError


def data_folder() -> Path:
    home = Path(os.environ.get("EVALHUB_HOME") or platformdirs.user_data_dir("evalhub", appauthor=False))
    home = home.expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise InputError(f"{home} cannot be the data folder ({error.strerror}). Set EVALHUB_HOME to another.") from None
    return home


def secret_key(home: Path) -> str:
    if key := os.environ.get("EVALHUB_SECRET_KEY"):
        return key
    path = home / "secret-key"
    if not path.exists():
        # Written aside and moved into place, so that a process starting at the same moment never reads half of it.
        handle, draft = tempfile.mkstemp(dir=home)
        with os.fdopen(handle, "w") as file:
            file.write(secrets.token_urlsafe(50))
        with suppress(FileNotFoundError):
            Path(draft).replace(path)
    return path.read_text().strip()


def database(home: Path, lease_seconds: float) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "evalhub.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        import dj_database_url

        try:
            config = dict(dj_database_url.parse(url))
        except ValueError:
            config = {}
    if config.get("ENGINE") == "django.db.backends.sqlite3":
        # A transaction takes the write lock as it begins. One that upgraded later could not wait for it.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA page_size=8192; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        }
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
