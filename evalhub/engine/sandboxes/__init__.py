"""Isolated places in which what a model wrote is run."""
