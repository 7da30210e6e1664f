"""Downloads published data once, and finds it again with no network.

What can be had with no token is fetched with none, into a cache of its own. So a caller who may not use the token never
meets a file that needed it.
"""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, TypeVar

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import digest, plural, shorten
from evalhub.engine.formats.hub.layout import CARD, Card, data_files
from evalhub.engine.formats.tables.reader import MAX_PUBLISHED_BYTES
from evalhub.engine.formats.tables.table import MIB

T = TypeVar("T")
CONVERTED = "refs/convert/parquet"
"""The branch on which the Hub keeps a Parquet copy of a data set that needs a script."""
SECONDS = 15
_COMMIT = re.compile(r"[0-9a-f]{40}")


class _DeniedError(InputError):
    """The Hub refused a request that it may grant with a token."""


class _NoRevisionError(InputError):
    """The data set has no such branch, tag or commit."""


class _UnreachableError(InputError):
    """The Hub gave no usable answer."""


def _hub() -> Any:
    import huggingface_hub.constants
    import huggingface_hub.utils

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def _cache(name: str) -> Path:
    return Path(_hub().cached_assets_path("evalhub", "data", name, assets_dir=_hub().constants.HF_ASSETS_CACHE))


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        try:
            yield file
            file.close()
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)


def _listing_path(repo: str, revision: str, with_token: bool) -> Path:
    return _cache("listings") / f"{digest([_hub().constants.ENDPOINT, repo, revision, with_token])}.json"


class Snapshot:
    """The files of one commit of a data set on the Hub."""

    def __init__(self, repo: str, revision: str, token: str | None, way_out: str) -> None:
        self.repo, self._revision, self._token, self._way_out = repo, revision, token, way_out
        # None is the user's usual cache, which other tools share.
        self._folder = None if token is not None else _cache("public")
        self._path = _listing_path(repo, revision, token is not None)
        listing = json.loads(self._path.read_bytes()) if self._path.is_file() else None
        if not listing or not _COMMIT.fullmatch(revision):
            try:
                listing = self._list(listing)
            except _UnreachableError:
                if not listing:
                    raise
        self._listing: dict[str, Any] = listing
        self.commit: str = listing["commit"]
        self.names = data_files(listing["sizes"])
        self.has_script = f"{repo.partition('/')[2]}.py" in listing["sizes"]
        self.card = Card(self.download([CARD])[0] if CARD in listing["sizes"] else None)

    def __str__(self) -> str:
        return f"{self.repo}@{self.commit}"

    def _list(self, known: dict[str, Any] | None) -> dict[str, Any]:
        api = _hub().HfApi(token=self._token or False)
        with self._explained():
            commit = api.dataset_info(self.repo, revision=self._revision or "main", timeout=SECONDS).sha
            if known and known["commit"] == commit:
                return known
            entries = api.list_repo_tree(self.repo, recursive=True, revision=commit, repo_type="dataset")
            return {"commit": commit, "sizes": {each.path: each.size for each in entries if hasattr(each, "size")}}

    def download(self, names: Sequence[str]) -> list[Path]:
        hub, sizes = _hub(), self._listing["sizes"]
        if (total := sum(sizes[name] for name in names)) > MAX_PUBLISHED_BYTES:
            raise InputError(
                f"hf:{self.repo}: those rows take {total // MIB:,} MiB, which is over the limit of "
                f"{MAX_PUBLISHED_BYTES // MIB:,} MiB. Choose a smaller config or split."
            )
        place = {"repo_type": "dataset", "revision": self.commit, "cache_dir": self._folder}
        with self._explained():
            new = [name for name in names if not isinstance(hub.try_to_load_from_cache(self.repo, name, **place), str)]
            if new and new != [CARD]:
                size = sum(sizes[name] for name in new) / MIB
                print(f"Downloading {plural(len(new), 'file')} ({size:,.1f} MiB) of hf:{self.repo}", file=sys.stderr)
            return [Path(hub.hf_hub_download(self.repo, name, token=self._token or False, **place)) for name in names]

    def remember(self) -> None:
        """Keep the list of its files for use offline, under the revision that was asked for and under its commit."""
        for path in {self._path, _listing_path(self.repo, self.commit, self._token is not None)}:
            if not path.is_file() or json.loads(path.read_bytes()) != self._listing:
                with _replacing(path) as file:
                    file.write(json.dumps(self._listing).encode())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx2
        from huggingface_hub import errors

        name, way_out = f"hf:{self.repo}", self._way_out
        token = "check that your token may read it" if self._token else "set HF_TOKEN, or run: hf auth login"
        try:
            yield
        except errors.GatedRepoError:
            steps = f"Accept its terms at {_hub().constants.ENDPOINT}/datasets/{self.repo}, then {token}"
            raise _DeniedError(f"{name} is gated. {steps}. {way_out}") from None
        except errors.RepositoryNotFoundError:
            steps = f"Check its name. If it is private, {token}"
            raise _DeniedError(f"{name} is not on the Hub, or is private. {steps}. {way_out}") from None
        except errors.RevisionNotFoundError:
            steps = "Check it on the data set's page, or leave it out for the latest"
            revision = shorten(self._revision or "main", 60)
            raise _NoRevisionError(f'{name} has no revision "{revision}". {steps}. {way_out}') from None
        except errors.HFValidationError as error:
            raise InputError(f"{name} is not a data set's name. {shorten(str(error))}") from None
        except (httpx2.HTTPError, OSError, TypeError, ValueError) as error:  # the last two: a reply of another form
            cause = shorten(str(error.__cause__ or error), 160).rstrip(".")
            steps = "Check the network, HF_ENDPOINT and HF_HUB_OFFLINE"
            raise _UnreachableError(f"{name} cannot be downloaded from the Hub ({cause}). {steps}. {way_out}") from None


def with_snapshot(
    repo: str,
    revision: str,
    use_token: bool,
    way_out: str,
    work: Callable[[Snapshot], T],
    *,
    as_published: bool = False,
) -> T:
    """What `work` makes of a data set. It may be called again, with the token. `way_out` ends each error's message.

    Unless `as_published`, one that needs a script is read from the Hub's Parquet copy.
    """

    def attempt(token: str | None) -> T:
        opened = [snapshot := Snapshot(repo, revision, token, way_out)]
        if snapshot.has_script and not as_published and not snapshot.card.configs(snapshot.names):
            try:
                opened.append(snapshot := Snapshot(repo, CONVERTED, token, way_out))
            except (_NoRevisionError, _UnreachableError) as error:
                if not snapshot.names and isinstance(error, _UnreachableError):
                    raise
        if not snapshot.names:
            why = " It needs a script, which EvalHub never runs." if snapshot.has_script else ""
            raise InputError(f"hf:{repo} has no Parquet, Arrow, JSON or CSV file.{why} {way_out}")
        result = work(snapshot)
        for each in opened:
            each.remember()
        return result

    if not use_token:
        way_out = f"The server's token is used only for an admin. {way_out}"
    elif _listing_path(repo, revision, True).is_file():
        return attempt(_hub().get_token() or "")
    try:
        return attempt(None)
    except (_DeniedError, _UnreachableError) as error:
        is_refusal = isinstance(error, _DeniedError) or re.search(r"\b(?:401|403|429)\b", str(error))
        if not (use_token and is_refusal and (token := _hub().get_token())):
            raise
    return attempt(token)


def download_url(url: str, way_out: str) -> Path:
    """The file at a fixed address, which is fetched the first time only."""
    import httpx2

    path = _cache("addresses") / digest(url)[:16] / url.rpartition("/")[2]
    if path.is_file():
        return path
    print(f"Downloading {url}", file=sys.stderr)
    try:
        with _hub().get_session().stream("GET", url, timeout=SECONDS) as response, _replacing(path) as file:
            size = int(response.raise_for_status().headers.get("content-length", 0)) or None
            with _hub().utils.tqdm(desc=path.name, total=size, unit="B", unit_scale=True, disable=None) as progress:
                for chunk in response.iter_bytes():
                    progress.update(file.write(chunk))
    except (httpx2.HTTPError, OSError) as error:
        cause = shorten(str(error).partition("\n")[0], 160).rstrip(".")
        raise InputError(f"{url} cannot be downloaded ({cause}). Check the network. {way_out}") from None
    return path
