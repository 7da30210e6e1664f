"""Tells apart the runs that call one model name at different endpoints."""

from collections import defaultdict
from collections.abc import Sequence

from evalhub.engine.core.credentials import keys_hidden
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.traces.loose import as_dict
from runs.models import Run

USUAL = "its usual endpoint"


def address_of(run: Run) -> str:
    """The address at which a run's model was called. Empty for its provider's own, or for another tool's run."""
    return as_text(as_dict(run.model_spec).get("base_url")).removesuffix("/v1")


def endpoint_names(runs: Sequence[Run]) -> dict[int, str]:
    """By run, its stored model's name or else its address, where these runs call its model at several addresses."""
    stored: dict[str, dict[str, str]] = defaultdict(dict)
    called = [run for run in runs if run.model_spec]
    for run in called:
        own, address = stored[run.model], address_of(run)
        own[address] = own.get(address) or as_text(as_dict(run.model_spec).get("stored_model"))
    names = {}
    for run in called:
        if len(own := stored[run.model]) > 1:
            # A stored model's address can be changed, and its name then stands for two.
            name = own[address := address_of(run)]
            is_telling = name and list(own.values()).count(name) == 1
            names[run.pk] = name if is_telling else keys_hidden(address).partition("://")[2] or USUAL
    return names
