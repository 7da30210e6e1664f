"""Improving a rubric against stored runs: drafting criteria, previewing a draft, and each criterion's health."""
