"""What a new installation does first: the starter suite, on two small local models."""

from django.conf import settings
from django.db import transaction

from evalhub.accounts.models import User
from evalhub.client.progress import say
from evalhub.engine.formats.suites import read_suite
from evalhub.engine.formats.tables import Source
from evalhub.engine.providers.local.provider import is_installed
from evalhub.examples import STARTER
from evalhub.operations.runs import NewRun
from rubrics.services import store_if_packaged
from runs.execution.starting import create_run
from runs.jobs.caller import Caller
from runs.models import Endpoint, Run
from runs.suites.storing import store_suite

MODELS = {
    "SmolLM2-135M": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "SmolLM2-360M": "HuggingFaceTB/SmolLM2-360M-Instruct",
}
SETTINGS = {"system": "Answer in one short sentence.", "max_tokens": 96, "concurrency": 8}


def start_demo(user: User) -> None:
    marker = settings.HOME / "demo-started"
    store_if_packaged("clear-answer")
    if marker.exists() or Run.objects.exists():
        return
    with transaction.atomic():
        suite = store_suite(read_suite(Source.from_path(STARTER)), user=user)
        if not is_installed():
            say('The starter suite is stored. To run it with no API key, install the "local" extra.')
            return
        for name, hub_id in MODELS.items():
            Endpoint.objects.get_or_create(name=name, defaults={"provider": "local", "model": hub_id})
            create_run(NewRun.parse({"suite": suite.pk, "model": name, **SETTINGS}), Caller(user))
    marker.touch()
    say("Running the starter suite on two small local models. The first time, they are downloaded (1 GB).")
