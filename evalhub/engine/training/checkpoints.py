"""A training job's folder: a whole model for each checkpoint, and the latest state to go on from."""

import json
import shutil
from pathlib import Path
from typing import Any

from peft import PeftModel

from evalhub.engine.providers.local.model import load_model
from evalhub.engine.providers.spec import ModelSpec

RECIPE_FILE = "recipe.json"


def state_folder(folder: Path, step: int) -> Path:
    return folder / "state" / f"checkpoint-{step}"


def model_folder(folder: Path, step: int) -> Path:
    return folder / f"step-{step}"


def recipe_state(folder: Path, step: int) -> Any:
    return json.loads((state_folder(folder, step) / RECIPE_FILE).read_text())


def save_state(trainer: Any, folder: Path, recipe: Any) -> None:
    trainer._save_checkpoint(trainer.model, None)
    (state_folder(folder, trainer.state.global_step) / RECIPE_FILE).write_text(json.dumps(recipe))


def save_model(trainer: Any, spec: ModelSpec, folder: Path) -> None:
    """Save the model, after the trainer's state. An adapter is merged into a copy of its base, to stand alone."""
    step = trainer.state.global_step
    network = trainer.accelerator.unwrap_model(trainer.model)
    if isinstance(network, PeftModel):
        base, _ = load_model(spec, "float32")
        network = PeftModel.from_pretrained(base, state_folder(folder, step), torch_device="cpu").merge_and_unload()
    network.config.use_cache = True  # training turns it off
    network.save_pretrained(model_folder(folder, step))
    trainer.processing_class.save_pretrained(model_folder(folder, step))


def drop_states(folder: Path, but: int) -> None:
    for each in (folder / "state").glob("checkpoint-*"):
        if each != state_folder(folder, but):
            shutil.rmtree(each, ignore_errors=True)
