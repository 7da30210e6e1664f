"""The entry in genai-prices, if any, that holds a cloud's list price for a model."""

import re

from evalhub.engine.providers.spec import ModelSpec

PRICE_LISTS = {"azure": "azure", "bedrock": "aws", "gemini": "google", "vertex": "google"}
_DATE = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8})$")
_OWN_CAPACITY = re.compile(r"arn:(?![^/]*:(inference-profile|foundation-model)/)")
_OWN_ENDPOINT = re.compile(r"/endpoints/(?!openapi$)")


def listed_name(spec: ModelSpec) -> str:
    """The name to look up, or "" for a model on the user's own capacity, which is not billed by the token."""
    if _OWN_CAPACITY.match(spec.model) or _OWN_ENDPOINT.search(spec.base_url):
        return ""
    return re.sub(r"^(models|google|anthropic)/", "", spec.model)


def is_named_exactly(deployment: str, listed: str) -> bool:
    """Whether a deployment has a listed model's own name. One that only resembles it may be any model."""
    return _DATE.sub("", deployment.lower()) == _DATE.sub("", listed.lower())
