"""A training job from its first step, or its last checkpoint, to its end."""

import asyncio
import json
import math
import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import torch
import transformers
from peft import LoraConfig, PeftModel
from trl import GRPOConfig

from evalhub.engine.core.errors import HaltError, ProviderError
from evalhub.engine.core.events import Event, Kind
from evalhub.engine.core.text import shorten
from evalhub.engine.grading.asking import all_of
from evalhub.engine.providers.client import ModelClient
from evalhub.engine.providers.local.model import load_model, pick_device
from evalhub.engine.providers.local.scheduling import is_out_of_memory
from evalhub.engine.providers.spec import ModelSpec
from evalhub.engine.training.arena import Arena
from evalhub.engine.training.policy import TOO_LARGE, Policy
from evalhub.engine.training.recipe import Recipe
from evalhub.engine.training.samples import Group, Pick, Problem, Sample
from evalhub.engine.training.trainer import RecipeTrainer

STEPS_WITHOUT_REWARD = 5
SAVE_SECONDS = 600
RECIPE_FILE = "recipe.json"
METRICS = ("loss", "grad_norm", "entropy", "kl", "learning_rate")


class Host(Protocol):
    """A session's source of problems, and its store for steps and checkpoints."""

    spec: ModelSpec
    anchor: ModelClient
    folder: Path
    loop: asyncio.Runner

    def check(self) -> None:
        """Raise `HaltError` to stop. It is also called inside the event loop."""

    def problems(self, picks: Sequence[Pick]) -> list[Problem]: ...
    def stepped(self, step: int, groups: list[Group], metrics: dict[str, float]) -> None: ...
    def saved(self, step: int, model: Path | None) -> None:
        """Record that a step was saved. Without a `model`, only the state to go on from was."""

    def check_claim(self) -> None:
        """Raise if another process has taken the job over, and with it the folder."""

    @property
    def model_step(self) -> int:
        """The step of the last checkpoint, or 0."""


class Session(transformers.TrainerCallback):
    def __init__(self, recipe: Recipe, host: Host, saved_step: int = 0) -> None:
        self.recipe, self.settings, self.host, self._saved_step = recipe, recipe.settings, host, saved_step
        self._groups: list[Group] = []
        self._state: Any = None
        self._unrewarded, self._saved_at = 0, time.monotonic()

    def run(self) -> None:
        """Train, and save a checkpoint however that ends. If memory runs out, go on with smaller batches."""
        os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
        size = self.settings.batch_size
        while size:
            self._build(size)
            start = self._state_folder(self._saved_step) if self._saved_step else None
            try:
                self.trainer.train(resume_from_checkpoint=start and str(start))
            except Exception as error:
                if not is_out_of_memory(error):
                    self._save(as_model=True)
                    raise
            else:
                self._save(as_model=True)
                return
            self.trainer.model.zero_grad()
            self._save(as_model=not (size := self.trainer.args.per_device_train_batch_size // 2))
            del self.trainer, self._policy
        raise HaltError(TOO_LARGE)

    def _build(self, most: int) -> None:
        settings, spec, total = self.settings, self.host.spec, self.recipe.groups * self.settings.samples
        device, size = pick_device(spec.options.device), max(n for n in range(1, most + 1) if total % n == 0)
        is_half = spec.options.dtype == "bfloat16" or (
            spec.options.dtype == "auto" and device == "cuda" and torch.cuda.is_bf16_supported()
        )
        transformers.set_seed(settings.seed)
        try:
            # Updates are too small for 16 bits to hold, so weights that are trained have 32.
            network, tokenizer = load_model(spec, "bfloat16" if is_half and settings.lora_rank else "float32")
        except (OSError, ValueError) as error:
            raise HaltError(f"{spec.label} cannot be loaded: {shorten(str(error), 500)}") from None
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        args = GRPOConfig(
            output_dir=str(self.host.folder / "state"),
            max_steps=settings.steps,
            num_generations=settings.samples,
            per_device_train_batch_size=size,
            gradient_accumulation_steps=total // size,
            learning_rate=settings.rate,
            beta=settings.beta,
            scale_rewards=settings.scale,
            temperature=settings.temperature,
            max_completion_length=settings.max_tokens,
            seed=settings.seed,
            model_init_kwargs=spec.options.revision and {"revision": spec.options.revision},  # for the KL's reference
            bf16=is_half,
            use_cpu=device == "cpu",
            activation_checkpointing=device != "cpu",
            disable_dropout=True,
            ignore_data_skip=True,
            dataloader_pin_memory=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        args._n_gpu = min(args.n_gpu, 1)  # with more, it would multiply the batch by them
        rank = settings.lora_rank
        lora = rank and LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
        self.trainer = RecipeTrainer(
            self._sample, args, model=network, processing_class=tokenizer, peft_config=lora, callbacks=[self]
        )
        self.trainer.remove_callback(transformers.PrinterCallback)
        self._policy = Policy(spec, self.trainer.model, tokenizer, settings, self.host.check)
        if self._saved_step:
            self.recipe.restore(json.loads((self._state_folder(self._saved_step) / RECIPE_FILE).read_text()))

    def _sample(self, step: int) -> list[Sample]:
        self.host.check()
        torch.manual_seed(self.recipe.chance("sampling", step).getrandbits(63))
        problems = self.host.problems(self.recipe.pick(step))
        self._groups = self.host.loop.run(all_of(self._play(problem, step) for problem in problems))
        return [sample for group in self._groups for sample in group.samples]

    async def _play(self, problem: Problem, step: int) -> Group:
        try:
            arena = Arena(problem, self.settings, self._policy.conversation, self.host.anchor, step)
            return await self.recipe.play(arena, step)
        except ProviderError as error:
            failure: Event = Event(1, Kind.ERROR, "system", {"text": str(error)}, is_error=True)
            return Group(problem, [Sample([failure], error=str(error)) for _ in range(self.settings.samples)])

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if "loss" not in logs:
            return
        self._state = self.recipe.state()
        known = {name: float(logs[name]) for name in METRICS if logs.get(name) is not None}
        self.host.stepped(state.global_step, self._groups, {k: v for k, v in known.items() if math.isfinite(v)})
        if self.settings.save_every and state.global_step % self.settings.save_every == 0:
            self._save(as_model=True)
        elif time.monotonic() - self._saved_at > SAVE_SECONDS:
            self._save(as_model=False)
        samples = [sample for group in self._groups for sample in group.samples]
        self._unrewarded = 0 if any(sample.reward is not None for sample in samples) else self._unrewarded + 1
        if self._unrewarded == STEPS_WITHOUT_REWARD:
            cause = samples[0].error or next((each.error for each in samples[0].marks if each.error), "")
            cause = cause or ("" if samples[0].turns else samples[0].events[-1].text)
            raise HaltError(f"No sample has had a reward for {STEPS_WITHOUT_REWARD} steps. {cause}".strip())

    def _state_folder(self, step: int) -> Path:
        return self.host.folder / "state" / f"checkpoint-{step}"

    def _save(self, as_model: bool) -> None:
        """Save the state to go on from, in place of any earlier one, and with `as_model` a whole model too."""
        state = self._state_folder(step := self.trainer.state.global_step)
        self.host.check_claim()
        if step > self._saved_step:
            self.trainer._save_checkpoint(self.trainer.model, None)
            (state / RECIPE_FILE).write_text(json.dumps(self._state))
            self.host.saved(step, None)
            self._saved_step, self._saved_at = step, time.monotonic()
            for earlier in set(state.parent.glob("checkpoint-*")) - {state}:
                shutil.rmtree(earlier, ignore_errors=True)
        if as_model and step > self.host.model_step:
            self._save_model(state, folder := self.host.folder / f"step-{step}")
            self.host.saved(step, folder)

    def _save_model(self, state: Path, folder: Path) -> None:
        """Save the model. An adapter, from the saved `state`, is merged into a copy of its base, to stand alone."""
        network = self.trainer.accelerator.unwrap_model(self.trainer.model)
        if isinstance(network, PeftModel):
            base, _ = load_model(self.host.spec, "float32")
            network = PeftModel.from_pretrained(base, state, torch_device="cpu").merge_and_unload()
        network.config.use_cache = True  # training turns it off
        network.save_pretrained(folder)
        self.trainer.processing_class.save_pretrained(folder)
