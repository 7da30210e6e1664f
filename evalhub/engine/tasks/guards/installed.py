"""Telling the files that pip and apt installed from those that an agent wrote, by the installers' own records."""

import base64
import csv
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field

from evalhub.engine.tasks.snapshots import absolute
from evalhub.engine.tasks.work import DELETED, Work

MAX_RECORD_BYTES = 16 * 1024 * 1024
_RECORD = re.compile(r"(.*/(?:site|dist)-packages)/([^/-]+)-[^/]*\.dist-info/RECORD")
_DPKG_INFO = re.compile(r"/var/lib/dpkg/info/[^/]+\.(list|md5sums)")


@dataclass
class Installed:
    distributions: dict[str, str] = field(default_factory=dict)
    """For each file that is as a new RECORD has it, the name of its distribution."""
    downloaded: set[str] = field(default_factory=set)
    """The files that are as apt or pip wrote them, from a package that came over the network."""


def installed_in(work: Work, has_downloaded: bool) -> Installed:
    """An agent could write these records itself, so nothing counts as downloaded unless it reached the network."""
    installed, listed, sums = Installed(), set[str](), dict[str, str]()
    for record in (path for path, kind in work.kinds.items() if kind != DELETED):
        if found := _RECORD.fullmatch(record):
            files = _recorded(work, record, found[1])
            installed.distributions |= dict.fromkeys(files, found[2].lower())
            if has_downloaded and f"{posixpath.dirname(record)}/direct_url.json" not in work.kinds:
                installed.downloaded.update(files)
        elif has_downloaded and (found := _DPKG_INFO.fullmatch(record)):
            lines = work.after.text(record, MAX_RECORD_BYTES).splitlines()
            if found[1] == "list":
                listed.update(lines, (f"/usr{line}" for line in lines))
            else:
                pairs = (line.partition("  ") for line in lines)
                sums |= {f"{root}/{name}": digest for digest, _, name in pairs for root in ("", "/usr")}
    for path in listed.intersection(work.after.entries):
        if not work.after.file(path) or work.after.digest(path, "md5").hex() == sums.get(path):
            installed.downloaded.add(path)
    return installed


def _recorded(work: Work, record: str, site: str) -> list[str]:
    files = [record]
    with suppress(csv.Error):
        for row in csv.reader(work.after.text(record, MAX_RECORD_BYTES).splitlines()):
            if len(row) > 1 and work.after.file(path := absolute(row[0], site)):
                digest = base64.urlsafe_b64encode(work.after.digest(path)).decode().rstrip("=")
                files += [path] * (row[1] == f"sha256={digest}")
    return files
