"""A run's labels, git commit and owner in a bundle, and whether it is a trial.

They stand beside the run's columns, where a release that does not know them passes over them. They are no part of the
bundle's hash, so a run that was labelled since is still known for the same one.
"""

from typing import Any

from evalhub.operations.run_labels import GitCommit, read_labels
from runs.execution.run_labels import add_labels
from runs.models import Run

PROVENANCE = "provenance"


def provenance_of(run: Run) -> dict[str, Any]:
    git = run.git and GitCommit.parse(run.git).model_dump()
    return {"labels": run.labels, "git": git, "owner": run.owner_name or None} | (
        {"trial": True} if run.is_trial else {}
    )


def store_provenance(run: Run, record: Any) -> None:
    """Give a hidden run what its bundle says. Raises `ValueError` or `InputError` for what is not valid."""
    if not isinstance(owner := record.get("owner") or "", str) or len(owner) > 150:
        raise ValueError("its owner is not valid")
    run.is_trial = record.get("trial") is True
    run.owner_name = owner or run.owner_name
    run.git = GitCommit.parse(record["git"]).model_dump() if record.get("git") is not None else None
    add_labels(run.pk, read_labels(record.get("labels") or {}))
