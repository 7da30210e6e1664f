"""Matches what an agent did in a world to what the scenario's oracle does."""
