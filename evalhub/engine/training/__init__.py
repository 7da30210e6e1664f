"""Rewards, advantages and recipes. Only `policy`, `trainer` and `session` need torch."""
