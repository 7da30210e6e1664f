"""Stored models. Only admins change them. A key is never stored: only the name of its variable is."""

from typing import Any

from evalhub.engine.providers.spec import Price
from evalhub.operations.base import Id, Listing, Operation, Result, Route
from evalhub.operations.settings import ModelSettings


class StoredModel(Result):
    id: int
    name: str
    model: str
    """PROVIDER/NAME."""
    base_url: str
    api_key_env: str
    price: Price | None
    """Null for the list price."""
    requests_per_minute: int | None
    model_options: dict[str, Any]


class NewModel(ModelSettings):
    name: str
    model: str
    """PROVIDER/NAME."""


class ListModels(Listing[StoredModel]):
    route = Route("GET models/", "runs.execution.stored_models:list_models")
    name: str = ""


class GetModel(Operation[StoredModel]):
    route = Route("GET models/{id}/", "runs.execution.stored_models:get_model")
    id: Id


class AddModel(NewModel, Operation[StoredModel]):
    """Store a model under a name that is not taken."""

    route = Route("POST models/", "runs.execution.stored_models:add_model", status=201)


class ReplaceModel(NewModel, Operation[StoredModel]):
    route = Route("PUT models/{id}/", "runs.execution.stored_models:replace_model")
    id: Id


class ChangeModel(ModelSettings, Operation[StoredModel]):
    """Change the fields that are given, and keep the others."""

    route = Route("PATCH models/{id}/", "runs.execution.stored_models:change_model")
    id: Id
    name: str = ""
    model: str = ""


class RemoveModel(Operation[None]):
    """Remove a stored model. Its runs keep their own record of it."""

    route = Route("DELETE models/{id}/", "runs.execution.stored_models:remove_model", status=204)
    id: Id
