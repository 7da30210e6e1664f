"""A plugin that holds an import half way: at a chat that names a gate, it calls there with its process id."""

import json
import os
import urllib.request

from evalhub.engine.formats.importer import importers
from evalhub.engine.formats.importers.chat import Chat


class Gated(Chat):
    generic = False

    def detect(self, file):
        return "gate" in file.head

    def read(self, file):
        url, place = file.head["gate"]
        for number, rollout in enumerate(super().read(file)):
            if number == place:
                urllib.request.urlopen(url, json.dumps({"pid": os.getpid()}).encode()).close()
            yield rollout


importers.register("gated", Gated)
