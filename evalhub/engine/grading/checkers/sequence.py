"""How the `answer` grader compares a target that lists values in order, such as "1, 2, 3"."""

import re

from evalhub.engine.grading.checkers.maths import Math

_ANY_ORDER = re.compile(
    r"(?i)any order|solutions|solve|roots|zeros|values of|\b(?:all|every|which|set)\b|factors|divisors"
)
ASKS_FOR_LIST = re.compile(
    r"(?i)\b(?:sort(?! of)|arrange|reverse|(?:ascending|descending|alphabetical|increasing|decreasing) order"
    r"|(?:as|return|output|give) an? (?:\w+ )?(?:list|array))\b"
)


def is_ordered(target: str, question: str) -> bool:
    """Whether a target is a bare list whose order counts. That of a pair, or of an equation's solutions, does not."""
    is_list = "," in target and not re.search(r"[()\[\]{}=]", target)
    is_series = target.count(",") > 1 and not _ANY_ORDER.search(question)
    return is_list and (is_series or bool(ASKS_FOR_LIST.search(question)))


class Sequence(Math):
    """The reply's final list has the target's values, in the target's order."""

    async def _equals(self, targets: list[str], answer: str) -> bool | None:
        given = _items(answer)
        for wanted in map(_items, targets):
            if len(wanted) == len(given) and await self._all_equal(wanted, given):
                return True
        return False

    async def _all_equal(self, wanted: list[str], given: list[str]) -> bool:
        for one, other in zip(wanted, given, strict=True):
            if not await super()._equals([one], other):
                return False
        return True


def _items(listed: str) -> list[str]:
    bare = re.sub(r"\\(?:left|right|[,; ])", " ", listed).strip("()[] ")
    return [item.strip() for item in re.split(r",(?: and )?", bare)]
