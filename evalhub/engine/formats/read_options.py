"""What a user can say about a suite file that is ambiguous by itself."""

from pydantic import Field, field_validator

from evalhub.engine.core.options import Options
from evalhub.engine.formats.answer_key import FORMS
from evalhub.engine.formats.columns import NAMES
from evalhub.engine.formats.tables import column_key

NONE = "none"
FOUND_FIELDS = ("choices", "context", "image")
"""Fields that may span several columns, and that `NONE` turns off."""
FIELDS = (*NAMES, *FOUND_FIELDS)


class ReadOptions(Options):
    """What to say when a file alone is ambiguous."""

    encoding: str = Field("", max_length=40)
    sheet: str = ""
    columns: dict[str, str] = Field(default_factory=dict)
    """Field -> the column that holds it, such as {"target": "label"}."""
    target_is: str = ""
    """How targets name options: a key of `answer_key.FORMS`. "text" also keeps a cell such as [1, 2] as text."""

    @field_validator("columns")
    @classmethod
    def _check_fields(cls, chosen: dict[str, str]) -> dict[str, str]:
        if unknown := chosen.keys() - set(FIELDS):
            raise ValueError(f'"{min(unknown)}" is not a field. Choose from: {", ".join(FIELDS)}')
        return chosen

    @field_validator("target_is")
    @classmethod
    def _check_form(cls, form: str) -> str:
        if form and form not in FORMS:
            raise ValueError(f'"{form}" is not one of: {", ".join(FORMS)}')
        return form

    @property
    def single_columns(self) -> dict[str, str]:
        return {name: column for name, column in self.columns.items() if name not in FOUND_FIELDS}

    def columns_for(self, name: str) -> list[str] | None:
        """The keys of the columns named for a field: none if it is turned off, and None if it was left open."""
        if name not in self.columns:
            return None
        if name not in FOUND_FIELDS:
            return [column_key(self.columns[name])]
        return [key for key in map(column_key, self.columns[name].split(",")) if key != NONE]
