"""Trials: reruns on a few chosen rows, to try a prompt before it is run on all."""
