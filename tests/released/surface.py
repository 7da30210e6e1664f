"""Describes what a release offers to programs, in forms that do not depend on how it is written."""

import re
from collections import defaultdict

import click

from evalhub.cli.app import evalhub
from tests.released.playing import leaves

JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def commands(command=evalhub, path=()):
    """Each command's parameters: options by spelling, and arguments by position, as "argument 1"."""
    context, parameters = click.Context(command), {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.get_params(context):
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts + each.secondary_opts
        parameters |= dict.fromkeys(names, _parameter(each))
    found = {" ".join(path): parameters}
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, name), (*path, name))
    return found


def _parameter(parameter):
    choices = getattr(parameter.type, "choices", ())
    facts = {
        "takes_value": not getattr(parameter, "is_flag", False),
        "repeats": parameter.multiple or parameter.nargs != 1,
        "required": parameter.required,
        "choices": [parameter.type.normalize_choice(each, None) for each in choices],
    }
    return {name: fact for name, fact in facts.items() if fact}


def routes(schema):
    """Each route's fields in an OpenAPI schema, such as "query limit" or "200 application/json results[].id"."""
    found = {}
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            fields = found[route_name(method, path)] = defaultdict(lambda: defaultdict(set))
            for each in operation.get("parameters", ()):
                if each["in"] != "path":
                    _describe(schema, each["schema"], f"{each['in']} {each['name']}", fields)
                    fields[f"{each['in']} {each['name']}"]["required"].add(each.get("required", False))
            replies = {status: reply for status, reply in operation["responses"].items() if status.startswith("2")}
            for part, message in {"body": operation.get("requestBody"), **replies}.items():
                if message:
                    fields[part]["required"].add(message.get("required", False))
                    for media_type, content in message.get("content", {}).items():
                        _describe(schema, content.get("schema", {}), f"{part} {media_type} ", fields)
    return found


def route_name(method, path):
    """Such as "GET /api/v1/runs/{}/", whatever the path's parameter is called."""
    return f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"


def _describe(schema, node, path, fields, within=()):
    """Add the types and choices that `node` allows at `path` and under it. `within` ends recursive components."""
    field = fields[path]
    if reference := node.get("$ref"):
        if reference not in within:
            component = schema["components"]["schemas"][reference.rpartition("/")[2]]
            _describe(schema, component, path, fields, (*within, reference))
        return
    branches = [each for kind in ("allOf", "anyOf", "oneOf") for each in node.get(kind, ())]
    for each in branches:
        _describe(schema, each, path, fields, within)
    choices = node.get("enum", [node["const"]] if "const" in node else [])
    types = node.get("type") or [JSON_TYPES.get(type(each), "null") for each in choices] or ([] if branches else "any")
    field["types"] |= {types} if isinstance(types, str) else set(types)
    field["types"] |= {"null"} if node.get("nullable") else set()
    field["choices"] |= set(choices) - {None, ""}
    for name, each in node.get("properties", {}).items():
        inner = path + name if path.endswith(" ") else f"{path}.{name}"
        _describe(schema, each, inner, fields, within)
        fields[inner]["required"].add(name in node.get("required", ()))
    items = [("[]", each) for each in (node.get("items"), *node.get("prefixItems", ()))]
    for suffix, each in (*items, (".*", node.get("additionalProperties"))):
        if each and isinstance(each, dict):
            _describe(schema, each, path + suffix, fields, within)


def answer(outcome):
    """What a program relies on in a step's outcome: its status, its media type, and the JSON types of each field."""
    fields = defaultdict(set)
    for path, value in leaves(outcome["result"]):
        fields[re.sub(r"\[\d+\]", "[]", path)].add(JSON_TYPES.get(type(value), "null"))
    described = {path: "|".join(sorted(types)) for path, types in fields.items()}
    return {"status": outcome["status"], "media_type": outcome.get("media_type"), "fields": described}


def documented_imports(root):
    """The lines that import from EvalHub in the README and the docs, and in the table of extensions."""
    text = "\n".join(path.read_text() for path in [root / "README.md", *sorted(root.glob("docs/*.md"))])
    lines = re.findall(r"(?m)^(?:from evalhub\S* import .*|import evalhub\S*)$", text)
    for module, protocol, registry in re.findall(r"(?m)^\| [^|]+ \| `([\w.]+)`: `(\w+)`, `(\w+)` \| `evalhub\.", text):
        lines.append(f"from evalhub.engine.{module} import {protocol}, {registry}")
    return sorted(set(lines))
