"""Data sets in the Hugging Face Hub's form, downloaded or in a folder."""

from evalhub.engine.formats.hub.suites import hub_suite

__all__ = ["hub_suite"]
