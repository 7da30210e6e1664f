"""The shapes of what is said about rubrics, judges and labels. They describe documents, and check nothing."""

from pydantic import BaseModel, ConfigDict


class Shape(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Interval(Shape):
    mean: float | None
    stderr: float | None
    low: float | None
    high: float | None
