"""Rewards, advantages and recipes. Only `policy`, `trainer` and `checkpoints` need torch."""
