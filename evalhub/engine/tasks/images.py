"""What a task may give as the name of a container image."""

import re

from evalhub.engine.core.text import shorten

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*(:\d+)?(/[a-z0-9][\w.-]*)*(:\w[\w.-]*)?(@sha(256|512):[0-9a-f]+)?", re.ASCII)
TRANSPORTS = ("dir:", "oci:", "oci-archive:", "docker-archive:", "docker-daemon:", "tarball:", "sif:", "ostree:")
"""With these, podman takes the rest of a name as a place on its host."""


def checked_image(name: str) -> str:
    if name and (len(name) > 512 or not _NAME.fullmatch(name) or name.startswith(TRANSPORTS)):
        raise ValueError(f'"{shorten(name, 80)}" should name an image in a registry, as in python:3.13-slim')
    return name
