"""Making projects, and the rule for their names."""

import re

from evalhub.accounts.models import Project
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text, shorten


def check_project_name(name: str) -> str:
    name = clean_text(name).strip()
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise InputError(
            f'"{shorten(name, 100)}" cannot be a project\'s name. Use up to 100 letters and digits, '
            "with spaces, dots, dashes or underscores between them."
        )
    return name


def create_project(name: str, description: str = "", is_private: bool = True) -> tuple[Project, bool]:
    """The project with this name, and whether it is new."""
    about = {"description": description, "is_private": is_private}
    return Project._base_manager.get_or_create(name=check_project_name(name), defaults=about)
