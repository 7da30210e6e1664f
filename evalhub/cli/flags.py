"""Builds a command's arguments and flags from the fields of a request, with their docstrings as the help."""

import inspect
import re
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evalhub.cli.connection import connect
from evalhub.cli.output import result
from evalhub.cli.shared_flags import json_option, project_option, server_option, token_option
from evalhub.engine.core.credentials import holds_key
from evalhub.engine.core.text import loads
from evalhub.operations.base import FROM_CLIENT, PAIRS, RUN, Operation
from evalhub.operations.settings import ModelSettings
from evalhub.operations.shapes import FieldShape, shape_of

SPELLINGS = {
    "max_retries": ["--max-retries", "--retries"],
    "helper_model": ["--helper-model", "--anchor"],
    "strategies": ["--strategy"],
    "questions": ["--ask"],
    "paid_probes": ["--yes", "-y"],
    "kinds": ["--cue"],
    "sizes": ["--attempts"],
}
"""The flags that are not their field's name. Otherwise a flag that can be repeated is the name's singular."""
METAVARS = {"url": "URL", "env": "VAR", "price": "IN,CACHED,OUT", "budget": "USD"}
"""By the last word of a field's name."""


class RunReference(click.ParamType):
    """A run's id or name, which becomes its id."""

    name = "run"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return connect().run_id(value)


def read_pairs(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    """The callback of a flag that is given as KEY=VALUE, once for each key."""
    values = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            named = "It" if holds_key(pair) else f'"{pair}"'
            raise click.BadParameter(f"{named} should be {parameter.metavar}.")
        if key in values:
            raise click.BadParameter(f'"{key}" is given twice.')
        values[key] = text
    return values


def read_json_pairs(ctx: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    return {key: _json_or_text(text) for key, text in read_pairs(ctx, parameter, pairs).items()}


def _json_or_text(text: str) -> Any:
    try:
        return loads(text)
    except ValueError:
        return text


def _header_option() -> click.Option:
    """--header, which is short for the model option `headers`."""

    def read(ctx: click.Context, parameter: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
        if not all(re.search("[:=]", line) for line in lines):
            raise click.BadParameter(f"It should be {parameter.metavar}.")
        return read_pairs(ctx, parameter, tuple(re.sub(" *[:=] *", "=", line, count=1) for line in lines))

    text = "Sent with each call. Name a secret by its variable, in single quotes: 'X-Key: $MY_KEY'. For admins only."
    return click.Option(["extra_headers", "--header"], multiple=True, metavar="'NAME: VALUE'", callback=read, help=text)


def _type_of(shape: FieldShape) -> Any:
    if RUN in shape.marks:
        return RunReference()
    if shape.choices:
        return click.Choice(shape.choices)
    return shape.kind if shape.kind in (int, float) and not shape.parses_text else str


def _argument(name: str, field: FieldInfo) -> click.Argument:
    shape = shape_of(field)
    return click.Argument([name], type=_type_of(shape), nargs=-1 if shape.is_list else 1, required=field.is_required())


def _option(name: str, field: FieldInfo) -> click.Option:
    shape = shape_of(field)
    repeats = shape.is_list or shape.kind is dict
    flags = SPELLINGS.get(name, ["--" + (name.removesuffix("s") if repeats else name).replace("_", "-")])
    text = [field.description or "", *["Can be repeated."] * shape.is_list]
    if shape.kind is bool:
        flags = [f"{flags[0]}/--no-{flags[0][2:]}"] if field.default is True else flags
        return click.Option([name, *flags], is_flag=True, default=None, help=field.description)
    if shape.kind is dict:
        read = read_pairs if PAIRS in shape.marks else read_json_pairs
        return click.Option([name, *flags], multiple=True, metavar="KEY=VALUE", callback=read, help=text[0])
    if shape.default is not None:
        text.append(f"By default {shape.default}.")
    metavar = None if shape.kind is int else METAVARS.get(name.rpartition("_")[2], "X" if shape.kind is float else None)
    attributes = {"type": _type_of(shape), "multiple": repeats, "required": field.is_required(), "metavar": metavar}
    return click.Option([name, *flags], help=" ".join(text).strip(), **attributes)


def _declared(request: type[BaseModel]) -> list[str]:
    """The names of a request's fields, with its own before those that it inherits."""
    names = (name for each in request.__mro__ for name in inspect.get_annotations(each))
    fields = request.model_fields
    return [name for name in dict.fromkeys(names) if name in fields and FROM_CLIENT not in fields[name].metadata]


def flags_of(
    request: type[BaseModel],
    *arguments: str,
    without: Collection[str] = (),
    only: Collection[str] | None = None,
    group: click.Group | None = None,
    name: str | None = None,
    remote: bool = True,
) -> Callable[[Callable[..., Any]], click.Command]:
    """Make a command with a flag for each field of a request, or an argument for those that are named.

    The function gets, as keywords, the values that were given. A click parameter that it declares itself takes the
    place of the field of its name. Without `remote`, the command has no --server.
    """

    def make(function: Callable[..., Any]) -> click.Command:
        @wraps(function)
        def with_given(**values: Any) -> Any:
            if headers := values.pop("extra_headers", None):
                if "headers" in values["model_options"]:
                    raise click.UsageError("Give headers with --header or with --model-option, and not with both.")
                values["model_options"] |= {"headers": headers}
            return function(**{key: value for key, value in values.items() if value not in (None, (), {})})

        command = (group.command if group else click.command)(name)(with_given)
        own: dict[str | None, Any] = {parameter.name: parameter for parameter in command.params}
        fields = request.model_fields
        wanted = [
            key
            for key in _declared(request)
            if key not in (*without, *arguments, "project") and (only is None or key in only)
        ]
        parameters = [own.pop(key, None) or _argument(key, fields[key]) for key in arguments]
        parameters += [own.pop(key, None) or _option(key, fields[key]) for key in wanted]
        if issubclass(request, ModelSettings) and "model_options" in wanted:
            parameters.insert(len(arguments) + wanted.index("model_options") + 1, _header_option())
        command.params = [*parameters, *own.values()]
        for option in (json_option, project_option, server_option, token_option) if remote else (json_option,):
            option(command)
        return command

    return make


def presents(
    operation: type[Operation[Any]], *arguments: str, key: str = "", **options: Any
) -> Callable[[Callable[[Any], str | None]], click.Command]:
    """Make a command that carries out one operation, from a function that prints its result for people.

    The function may return the text in place of printing it. With --json the result is printed as it is, or under
    `key`. The other parameters are those of `flags_of`.
    """

    def make(present: Callable[[Any], str | None]) -> click.Command:
        @wraps(present)
        def command(**fields: Any) -> None:
            found = connect().call(operation.parse(fields))
            result({key: found} if key else found, lambda: present(found))

        command.__doc__ = present.__doc__ or inspect.cleandoc(operation.__doc__ or "")
        return flags_of(operation, *arguments, **options)(command)

    return make
