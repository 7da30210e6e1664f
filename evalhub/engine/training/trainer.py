"""TRL's GRPOTrainer, given a recipe's samples. TRL computes the advantages, the loss and the update."""

from collections.abc import Callable
from typing import Any

import torch
from datasets import Dataset
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOConfig, GRPOTrainer

from evalhub.engine.training.samples import NOT_WRITTEN, Sample


class RecipeTrainer(GRPOTrainer):
    def __init__(self, sample: Callable[[int], list[Sample]], args: GRPOConfig, **given: Any) -> None:
        """`sample` gives a step's samples, group after group."""
        self._sample, self.samples = sample, list[Sample]()
        groups = args.generation_batch_size // args.num_generations
        # The recipe chooses its own problems, so the data set only sets the number of groups.
        places = Dataset.from_dict({"prompt": [""] * groups})
        super().__init__(args=args, train_dataset=places, reward_funcs=self.reward, rollout_func=self._roll, **given)

    def _send_telemetry(self) -> None:
        return

    def reward(self, **_: Any) -> list[float | None]:
        return [sample.reward for sample in self.samples]

    def _roll(self, prompts: list[str], trainer: GRPOTrainer) -> dict[str, Any]:
        self.samples = self._sample(self.state.global_step + 1)
        filler, each = [self.processing_class.pad_token_id], [sample.tokens for sample in self.samples]
        return {
            "prompt_ids": [tokens.prompt or filler for tokens in each],
            "completion_ids": [tokens.completion or filler for tokens in each],
            "env_mask": [[int(turn != NOT_WRITTEN) for turn in tokens.turns] or [0] for tokens in each],
            "logprobs": None,
        }

    def _generate_and_score_completions(self, inputs: Any) -> dict[str, Any]:
        batch: dict[str, Any] = super()._generate_and_score_completions(inputs)
        by_token = torch.zeros(batch["completion_ids"].shape)
        for row, (sample, advantage) in enumerate(zip(self.samples, batch["advantages"].tolist(), strict=True)):
            sample.advantage, own = advantage, sample.turn_advantages
            values = [0.0 if turn == NOT_WRITTEN else own[turn] if own else advantage for turn in sample.tokens.turns]
            by_token[row, : len(values)] = torch.tensor(values)
        batch["advantages"] = by_token.to(batch["advantages"].device)
        if any(sample.sampled_prompt for sample in self.samples):
            batch["old_per_token_logps"] = self._as_sampled(batch)
        return batch

    @torch.no_grad()
    def _as_sampled(self, batch: dict[str, Any]) -> Any:
        """Each token's log probability under the prompt that it was sampled from: the importance ratio's divisor."""
        pad, device = self.processing_class.pad_token_id, batch["completion_ids"].device
        prompts = [torch.tensor(each.sampled_prompt or each.tokens.prompt or [pad]) for each in self.samples]
        ids, mask = (
            torch.cat([pad_sequence(rows, True, filler, padding_side="left").to(device), batch[name]], dim=1)
            for rows, filler, name in (
                (prompts, pad, "completion_ids"),
                (list(map(torch.ones_like, prompts)), 0, "completion_mask"),
            )
        )
        width, size = batch["completion_ids"].size(1), self.args.per_device_train_batch_size
        return self._get_per_token_logps_and_entropies(self.model, ids, mask, width, batch_size=size)[0]

    def compute_loss(self, model: Any, inputs: dict[str, Any], *others: Any, **named: Any) -> Any:
        # TRL cuts the padding off each part of a batch, but expects one advantage a row.
        advantages = inputs["advantages"][:, : inputs["completion_ids"].size(1)]
        return super().compute_loss(model, inputs | {"advantages": advantages}, *others, **named)
