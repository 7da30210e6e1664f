"""A stand-in for the Hugging Face Hub on loopback, which serves data sets to the real `huggingface_hub`."""

import hashlib
import io
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import yaml

TOKEN = "hf_standin"
_ROUTE = re.compile(r"/(?:api/)?datasets/([^/]+/[^/]+)/(revision|tree|resolve)/([^/]+)/?(.*)")


def parquet(rows, labels=None, **options):
    """Rows as a Parquet file. `labels` has the names of each ClassLabel column's classes."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
    if labels:
        features = {name: {"names": names, "_type": "ClassLabel"} for name, names in labels.items()}
        table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def dataset(configs, labels=None):
    """The files of a data set, with its card, from config -> split -> rows."""
    files, listed = {}, []
    for config, splits in configs.items():
        folder = "data" if config == "default" else config
        files |= {f"{folder}/{split}-00000-of-00001.parquet": parquet(rows, labels) for split, rows in splits.items()}
        patterns = [{"split": split, "path": f"{folder}/{split}-*"} for split in splits]
        listed.append({"config_name": config, "data_files": patterns})
    return files | {"README.md": f"---\n{yaml.safe_dump({'configs': listed})}---\n# A data set\n"}


@dataclass
class _Repo:
    access: str
    refs: dict
    commits: dict


class HubServer:
    """Add data sets with `add`. `environment` points another process at it, and `hub_server` this one."""

    def __init__(self, home):
        self.repos, self.requests, self.plain_files = {}, [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"HF_ENDPOINT": self.url, "HF_HOME": str(home)}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, repo, files, commit=None, branch="main", access="public"):
        """Commit files, by path, and return the commit. `access` may be "gated" or "private": both then need TOKEN."""
        files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        commit = commit or hashlib.sha1(repr(files).encode()).hexdigest()
        stored = self.repos.setdefault(repo, _Repo(access, {}, {}))
        stored.refs[branch], stored.commits[commit] = commit, files
        return commit

    @property
    def downloads(self):
        return [request.path.split("/", 6)[-1] for request in self.requests if request.is_download]

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


@dataclass
class _Request:
    path: str
    is_download: bool
    headers: dict


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        headers = {name.lower(): value for name, value in self.headers.items()}
        hub.requests.append(_Request(path, self.command == "GET" and not path.startswith("/api/"), headers))
        if path in hub.plain_files:
            return self._send(200, hub.plain_files[path])
        if not (route := _ROUTE.fullmatch(path)):
            return self._send(404)
        name, action, revision, file = map(unquote, route.groups())
        repo, is_allowed = hub.repos.get(name), headers.get("authorization") == f"Bearer {TOKEN}"
        if not repo or (repo.access == "private" and not is_allowed):
            return self._send(401, error="RepoNotFound")
        commit = repo.refs.get(revision) or next((each for each in repo.commits if each.startswith(revision)), None)
        if not commit:
            return self._send(404, error="RevisionNotFound")
        files = repo.commits[commit]
        if action == "revision":
            return self._send(200, json.dumps({"id": name, "sha": commit}).encode())
        if action == "tree":
            tree = [{"type": "file", "path": each, "size": len(data), "oid": "0"} for each, data in files.items()]
            return self._send(200, json.dumps(tree).encode())
        if repo.access == "gated" and not is_allowed and file != "README.md":
            return self._send(401, error="GatedRepo")
        return self._send(200, files[file], commit=commit) if file in files else self._send(404, error="EntryNotFound")

    do_HEAD = do_GET

    def _send(self, status, body=b"", error="", commit=""):
        self.send_response(status)
        tag = f'"{hashlib.sha1(body).hexdigest()}"'
        headers = {"Content-Length": len(body), "ETag": tag, "X-Error-Code": error, "X-Repo-Commit": commit}
        for name, value in headers.items():
            if value != "":
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")


@contextmanager
def hub_server(home):
    """A `HubServer` that this process uses, with empty caches under `home` and no token."""
    from huggingface_hub import constants

    hub = HubServer(home)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": f"{home}/hub",
            "HF_ASSETS_CACHE": f"{home}/assets",
            "HF_TOKEN_PATH": f"{home}/token",
            "HF_HUB_OFFLINE": False,
        }.items():
            patch.setattr(constants, name, value)
        try:
            yield hub
        finally:
            hub.stop()
