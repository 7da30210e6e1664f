"""Numbers as spreadsheets write them where the decimal mark is a comma."""

import re
from collections.abc import Iterable

_COMMA_STYLE = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([. \u00a0\u202f]\d{3})+)(,\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def is_comma_style(text: str) -> bool:
    return bool(_COMMA_STYLE.fullmatch(text))


def is_ambiguous(text: str) -> bool:
    """Whether a number is like 1,250, which is a thousand times more in one country than in the next."""
    return bool(_EITHER_WAY.fullmatch(text))


def decimal_comma_in(column: Iterable[str]) -> str:
    """A value, such as 3,5, that shows that this column has decimal commas, or ""."""
    return next((text for text in column if "," in text and is_comma_style(text) and not is_ambiguous(text)), "")


def with_point(text: str) -> str:
    """A number with a decimal point for its comma: 1.234,5 -> 1234.5. Other text is left as it is."""
    return re.sub(r"[^\d,-]", "", text).replace(",", ".") if is_comma_style(text) else text
