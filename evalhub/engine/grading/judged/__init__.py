"""Graders whose verdicts come from judges."""
