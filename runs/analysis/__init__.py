"""Figures that take a pass over whole runs: breakdowns, comparisons, leaderboards, gates and diffs."""
