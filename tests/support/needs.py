"""What a test needs and a machine may lack. With EVALHUB_TEST_STRICT set, lacking it is a failure."""

import os
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("EVALHUB_TEST_STRICT") else pytest.skip)(f"needs {what}")
    return found


def need_trainer():
    need(find_spec("trl") and find_spec("peft"), 'the "train" extra')


def need_bubblewrap():
    from evalhub.engine.sandboxes.bubblewrap.backend import Bubblewrap

    reason = (backend := Bubblewrap()).unavailable()
    need(not reason, f"bubblewrap. {reason}")
    return backend


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the public data file {name}, which is not part of the project")
    return path


@cache
def _model_downloads():
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(SMALL_MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError:
        return None


def small_model():
    need(find_spec("torch") and find_spec("transformers"), 'the "local" extra')
    need(_model_downloads(), f"{SMALL_MODEL}, which cannot be downloaded")
    return SMALL_MODEL


def eventually(condition, seconds=90):
    """Wait for something that another process or thread does. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value
