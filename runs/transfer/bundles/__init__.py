"""Bundles: EvalHub's own file format for a whole run."""
