"""The handlers of the operations on stored models."""

from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.keys import refuse_pasted_keys
from evalhub.operations.base import Rows
from evalhub.operations.endpoints import (
    AddModel,
    ChangeModel,
    GetModel,
    ListModels,
    NewModel,
    RemoveModel,
    ReplaceModel,
    StoredModel,
)
from runs.execution.endpoints import access_of, described_model, store_model
from runs.jobs.caller import Caller
from runs.models import Endpoint
from runs.results.lookup import find_row


def list_models(request: ListModels, caller: Caller) -> Rows[StoredModel]:
    return Rows(Endpoint.objects.filter(**{"name": request.name} if request.name else {}), _result)


def get_model(request: GetModel, caller: Caller) -> StoredModel:
    return _result(find_row(Endpoint.objects.all(), request.id))


def add_model(request: AddModel, caller: Caller) -> StoredModel:
    return _save(request, Endpoint())


def replace_model(request: ReplaceModel, caller: Caller) -> StoredModel:
    return _save(request, find_row(Endpoint.objects.all(), request.id))


def change_model(request: ChangeModel, caller: Caller) -> StoredModel:
    endpoint = find_row(Endpoint.objects.all(), request.id)
    changed = ReplaceModel.parse(_result(endpoint).model_dump() | request.model_dump(exclude_unset=True))
    return _save(changed, endpoint)


def remove_model(request: RemoveModel, caller: Caller) -> None:
    find_row(Endpoint.objects.all(), request.id).delete()


def _save(request: NewModel, endpoint: Endpoint) -> StoredModel:
    refuse_pasted_keys({"model": request.model})
    if "/" not in request.model:
        raise InputError(f'The model should be PROVIDER/NAME, and not "{request.model}".')
    spec, _ = described_model(request.model, Caller(), **access_of(request))
    return _result(store_model(request.name, spec, endpoint))


def _result(endpoint: Endpoint) -> StoredModel:
    spec = endpoint.spec()
    return StoredModel.of(spec, id=endpoint.pk, name=endpoint.name, model=spec.label, model_options=endpoint.options)
