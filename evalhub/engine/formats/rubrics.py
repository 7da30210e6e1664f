"""Reads a rubric, from a file of its own or from a suite row's `rubric`, and writes one as YAML."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

import yaml

from evalhub.engine.core.criteria import Criterion, Rules, parents_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import as_text, loads
from evalhub.engine.formats import numbers
from evalhub.engine.formats.tables import Source, column_key, read_table
from evalhub.engine.formats.values import is_blank, read_tags, read_target, scalar_text, unpacked
from evalhub.engine.grading.rubric import MAX_DEPTH, check_criteria, check_rules

_TEXT = ("criterion", "text", "criteria", "requirement", "requirements", "description")
_WEIGHT = ("weight", "points")
_MEMBERS = ("criteria", "sub_tasks", "children")
_OTHERS = ("tags", "axis", "category", "must_pass", "about", "grader", "grader_options", "target", "depth")
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0", "")
_TOTAL = re.compile(r"((grand|sub) ?)?(total|sum)s?( points| weight)?:?", re.IGNORECASE)
_RAR_CATEGORY = re.compile(r"\W*(Essential|Important|Optional|Pitfall) Criteri(?:a|on)\W*:", re.IGNORECASE)


@dataclass(slots=True)
class RubricFile:
    name: str
    description: str
    criteria: list[Criterion]
    rules: Rules = field(default_factory=Rules)


def read_rubric(source: Source) -> RubricFile:
    table = read_table(source, known=(*_TEXT[:-1], *_WEIGHT, "rubrics", "rubric"))
    records = [record for record in table.records if isinstance(record.values, dict)]
    if rows := [(key, v) for r in records for key, v in r.values.items() if column_key(key) in ("rubric", "rubrics")]:
        if len(rows) > 1 and isinstance(rows[0][1], list):
            raise InputError(f"{source.name} is a suite with a rubric in each row. Run it, and name no other rubric.")
        if isinstance(rows[0][1], list):
            table.records = [replace(records[0], values=item) for item in rows[0][1]]
            table.head = {column_key(key): value for key, value in records[0].values.items()}
    cells = (cell for record in records for cell in record.values.items())
    decimal_comma = bool(numbers.decimal_comma_in(as_text(v).strip() for k, v in cells if column_key(k) in _WEIGHT))
    criteria: list[Criterion] = []
    for record in table.records:
        try:
            criteria += _with_members(record.values, 0, decimal_comma)
            if not table.head and _TOTAL.fullmatch(criteria[-1].text):
                raise ValueError(f'"{criteria[-1].text}" looks like a row of totals. Remove it')
        except ValueError as error:
            raise InputError(f"{source.name}, {record.place}: the criterion {error}.") from None
    try:
        items = [record.values for record in table.records]
        rules = read_rules(table.head, published_rules(items, next((key for key, _ in rows), "")))
        criteria = categorised(criteria, rules)
        check_criteria(criteria, rules)
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from None
    name = as_text(table.head.get("name")).strip() or source.stem
    return RubricFile(name, as_text(table.head.get("description")).strip(), criteria, rules)


def published_rules(items: Any, column: str) -> Rules:
    """The scoring rules of the benchmark whose layout these criteria have."""
    listed = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    if listed and "sub_tasks" in listed[0]:
        return Rules("points", "binary")  # PaperBench
    if listed and column == "rubrics" and "points" in listed[0]:
        return Rules("healthbench", "binary")
    if any(_RAR_CATEGORY.match(as_text(item.get("description"))) for item in listed):
        return Rules("rar-explicit", "binary")  # Rubrics as Rewards
    return Rules()


def read_rules(head: dict[str, Any], usual: Rules) -> Rules:
    _refuse_misspelt(head, ("scoring", "verdicts"), InputError)
    given = {name: as_text(head.get(name)).strip().casefold() for name in ("scoring", "verdicts")}
    check_rules(rules := replace(usual, **{name: text for name, text in given.items() if text}))
    return rules


def _refuse_misspelt(fields: dict[str, Any], names: Sequence[str], error: type[Exception]) -> None:
    """Refuse a key that is nearly one of `names`. Others are passed over, as a column of remarks should be."""
    for key in fields.keys() - {*names, "task_category"}:
        if meant := get_close_matches(key, [name for name in names if name not in fields], 1, 0.82):
            lead, end = ("has", "") if error is ValueError else ("It has", ".")
            raise error(f'{lead} "{key}", which is not used. Write "{meant[0]}", or remove it{end}')


def categorised(criteria: list[Criterion], rules: Rules) -> list[Criterion]:
    """The criteria with their Rubrics as Rewards categories. Each text opens with its own, or its weight stands in."""
    if not rules.scoring.startswith("rar-") or not any(_RAR_CATEGORY.match(each.text) for each in criteria):
        return criteria

    def category(criterion: Criterion) -> str:
        if named := _RAR_CATEGORY.match(criterion.text):
            return named[1].capitalize()
        return ("Pitfall", "Optional", "Important", "Essential")[sum(criterion.weight >= n for n in (0, 3, 5))]

    return [replace(each, category=each.category or category(each)) for each in criteria]


def read_criteria(value: Any) -> list[Criterion]:
    """A list of criteria, an object with one, or text with one criterion a line. Raises `ValueError`."""
    if isinstance(value, str):
        value = unpacked(value) if re.match(r'\s*(\[\s*[{"\]]|\{)', value) else value.strip().splitlines()
    if isinstance(value, dict):
        fields = {column_key(key): item for key, item in value.items()}
        value = fields["criteria"] if "criteria" in fields and not fields.keys() & _TEXT[:2] else [value]
    if not isinstance(value, list):
        raise ValueError("should be a list of criteria")
    criteria: list[Criterion] = []
    for number, item in enumerate((item for item in value if not is_blank(item)), 1):
        try:
            criteria += _with_members(item, 0)
        except ValueError as error:
            raise ValueError(f"has a criterion ({number}) that {error}") from None
    return criteria


def _with_members(item: Any, depth: int, decimal_comma: bool = False) -> Iterator[Criterion]:
    if depth > MAX_DEPTH:
        raise ValueError(f"is nested more than {MAX_DEPTH} deep")
    if not isinstance(item, dict):
        yield Criterion(scalar_text(item).strip(), depth=depth)
        return
    fields = {column_key(key): value for key, value in item.items()}
    members = [member for key in _MEMBERS if isinstance(fields.get(key), list) for member in fields.pop(key)]
    if "criterion" in fields and (odd := [key for key in _MEMBERS if not is_blank(fields.get(key))]):
        raise ValueError(f'has "{odd[0]}" that are not a list')
    yield (criterion := read_criterion(fields, depth, decimal_comma))
    for number, member in enumerate(members, 1):
        try:
            yield from _with_members(member, criterion.depth + 1, decimal_comma)
        except ValueError as error:
            raise ValueError(f"has a member ({number}) that {error}") from None


def read_criterion(fields: dict[str, Any], depth: int = 0, decimal_comma: bool = False) -> Criterion:
    """Read one criterion from fields that are keyed by `column_key`. Raises `ValueError`."""
    text = next((fields[key] for key in _TEXT if not is_blank(fields.get(key))), None)
    if text is None and fields.keys() & _TEXT:
        raise ValueError("has no text. Fill it in, or remove it")
    if text is None:
        raise ValueError(f'has no text. Put it under "criterion"; found {", ".join(fields) or "nothing"}')
    _refuse_misspelt(fields, (*_WEIGHT, *_OTHERS), ValueError)
    weights = [fields[key] for key in _WEIGHT if key in fields]
    if len(weights) > 1:
        raise ValueError('has both "weight" and "points". Keep one')
    words = {key: as_text(fields.get(key)).strip() for key in (*_OTHERS, "task_category", "finegrained_task_category")}
    if words["must_pass"].casefold() not in _YES + _NO:
        raise ValueError(f'has the must_pass "{words["must_pass"]}", which should be true or false')
    if not re.fullmatch(r"([0-9]{1,2}(\.0)?)?", words["depth"]):
        raise ValueError(f'has the depth "{words["depth"]}", which should be a whole number')
    options = unpacked(fields.get("grader_options")) or {}
    if not isinstance(options, dict):
        raise ValueError('has grader_options that are not like {"tolerance": 0.01}')
    prefixed = (("axis", words["axis"]), ("task", words["finegrained_task_category"]))
    return Criterion(
        scalar_text(text).strip(),
        _weight(weights[0], decimal_comma) if weights else 1.0,
        tuple(dict.fromkeys(read_tags(fields.get("tags")) + read_tags([f"{k}:{v}" for k, v in prefixed if v]))),
        words["category"] or words["task_category"],
        words["must_pass"].casefold() in _YES,
        words["about"].casefold() or "trajectory",
        words["grader"],
        options,
        read_target(fields.get("target")),
        depth + int(float(words["depth"] or 0)),
    )


def _weight(value: Any, decimal_comma: bool) -> float:
    text = unicodedata.normalize("NFKC", as_text(value)).strip().replace("\u2212", "-")
    if not text:
        raise ValueError("has an empty weight. Fill it in")
    if decimal_comma and isinstance(value, str):
        text = numbers.with_point(text)
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        raise ValueError(f'has the weight "{text}", which should be a number such as 2 or -0.5')
    return float(text)


def write_yaml(rubric: RubricFile) -> str:
    """A rubric as YAML, with one key a line and no wrapping, so that a change of one thing changes one line."""
    top: dict[str, Any] = {"name": rubric.name, **({"description": rubric.description} if rubric.description else {})}
    top |= {"scoring": rubric.rules.scoring, "verdicts": rubric.rules.verdicts}
    nodes: list[dict[str, Any]] = []
    for criterion, parent in zip(rubric.criteria, parents_of(rubric.criteria), strict=True):
        fields = criterion.to_dict()
        fields.pop("depth", None)
        weight = int(criterion.weight) if float(criterion.weight).is_integer() else criterion.weight
        nodes.append({"criterion": fields.pop("text")} | fields | {"weight": weight})
        (top if parent is None else nodes[parent]).setdefault("criteria", []).append(nodes[-1])
    return yaml.safe_dump(loads(as_text(top)), sort_keys=False, allow_unicode=True, width=2**30)
