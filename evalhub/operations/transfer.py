"""Importing files, and exporting runs."""

from pydantic import Field

from evalhub.engine.core.options import Options
from evalhub.operations.runs import RunName


class ImportOptions(Options):
    name: RunName = ""
    """By default the benchmark and the model, or the file's name."""
    model: str = Field(default="", max_length=400)
    """In place of the one that a file names. A bundle keeps its own."""
    merge: bool = False
    """Make one run of all the files, as for a folder with one trajectory in each."""
