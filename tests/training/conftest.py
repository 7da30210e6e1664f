"""These tests take real optimiser steps with TRL, on a tiny model with random weights and a dozen words."""

import copy
from importlib.util import find_spec

import pytest

from tests.app.conftest import api, api_as, database, django_db_modify_db_settings, stored  # noqa: F401
from tests.support.needs import need
from tests.support.tiny import save_tiny_model


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    need(find_spec("trl") and find_spec("peft"), 'the "train" extra')
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def batches(tiny, monkeypatch):
    """What TRL's loss is given at each step, with the `samples` that it was made of."""
    from evalhub.engine.training.trainer import RecipeTrainer

    seen, prepare = [], RecipeTrainer._generate_and_score_completions

    def recording(trainer, inputs):
        batch = prepare(trainer, inputs)
        seen.append(copy.deepcopy(batch) | {"samples": trainer.samples})
        return batch

    monkeypatch.setattr(RecipeTrainer, "_generate_and_score_completions", recording)
    return seen
