"""A suite's tools as plain functions, with the signatures and docstrings that frameworks read."""

import json
import keyword
import re
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature
from typing import Any, Literal, Union

from .channel import Json
from .trial import trial

Send = Callable[[str, Json], Json]

TYPES = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "null": type(None),
    "object": dict[str, Any],
}
# Typed as Any, since type checkers refuse members that are known only at run time.
LITERAL: Any = Literal
UNION: Any = Union
LIST: Any = list


class Tools(list[Any]):
    """A list for frameworks, which also gives a tool as `tools.name` or `tools["name"]`."""

    def __iter__(self) -> Iterator[Any]:
        trial.takes_tools()
        return super().__iter__()

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            trial.takes_tools()
            return super().__getitem__(key)
        for tool in super().__iter__():
            if tool.__name__ == key:
                trial.picks_tool(key)
                return tool
        raise KeyError(f"the suite has no tool {key}")

    def __getattribute__(self, name: str) -> Any:
        # A tool comes before a method of the same name, as a suite may have an `approve`.
        for tool in super().__iter__():
            if identifier(tool.__name__) == name:
                return self[tool.__name__]
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the suite has no tool {name}")

    def wrap(self, function: Any, name: str | None = None) -> Any:
        """Has one of the agent's own functions do what `tools.yaml` says of it."""
        from .wrapping import wrap

        return wrap(function, name)

    def approve(self, tool: str, args: Json = None) -> bool:
        """The user's answer when the agent asks whether it may call a tool."""
        return bool(trial.approval(tool, args or {}, is_needed=True))


class Contract:
    def __init__(self, contract: Json) -> None:
        self.name = contract["name"]
        required = contract["parameters"].get("required", [])
        properties = contract["parameters"].get("properties", {})
        # The tool's own name for each parameter, as `from` is no name in Python.
        self.names: dict[str, str] = {}
        # Frameworks pass None for an argument that the model left out.
        self.none_is_omitted = set()
        parameters, notes = [], []
        for own in sorted(properties, key=lambda own: own not in required):
            schema = properties[own] if isinstance(properties[own], dict) else {}
            name, hint, default = identifier(own), annotation(schema), schema.get("default")
            while name in self.names or (name != own and name in properties):
                name += "_"
            self.names[name] = own
            if own in required:
                default = Parameter.empty
            elif default is None:
                if UNION[hint, None] != hint:
                    self.none_is_omitted.add(own)
                hint = UNION[hint, None]
            kind = Parameter.POSITIONAL_OR_KEYWORD
            parameters.append(Parameter(name, kind, default=default, annotation=hint))
            notes.append(f"    {name}: {describe(schema)}".rstrip())
        self.signature = Signature(parameters, return_annotation=Any)
        self.hints = {p.name: p.annotation for p in parameters} | {"return": Any}
        self.doc = "\n".join([contract["description"], *(["", "Args:", *notes] if notes else [])])

    def bind(self, send: Send) -> Any:
        # Arguments are not checked here: a wrong call must reach the world to be scored.
        def call(*values: Any, **named: Any) -> Json:
            if len(values) > len(self.names):
                raise TypeError(f"{self.name} takes {len(self.names)} arguments")
            args = {list(self.names.values())[place]: value for place, value in enumerate(values)}
            args.update((self.names.get(name, name), value) for name, value in named.items())
            kept = {n: v for n, v in args.items() if v is not None or n not in self.none_is_omitted}
            return send(self.name, kept)

        tool: Any = call
        tool.__name__ = tool.__qualname__ = self.name
        tool.__doc__, tool.__signature__ = self.doc, self.signature
        tool.__annotations__ = dict(self.hints)
        tool.leads_to_world = True
        return tool


class Toolbox:
    def __init__(self, contracts: Json) -> None:
        self.contracts = [Contract(contract) for contract in contracts]

    def bind(self, send: Send) -> Tools:
        return Tools(contract.bind(send) for contract in self.contracts)


def identifier(name: str) -> str:
    name = re.sub(r"\W", "_", name)
    name = name if name.isidentifier() else "arg_" + re.sub(r"\W", "_", name, flags=re.ASCII)
    return f"{name}_" if keyword.iskeyword(name) else name


def annotation(schema: Json) -> Any:
    if not isinstance(schema, dict):
        return Any
    values, kind = schema.get("enum"), schema.get("type")
    if values and not any(isinstance(value, (dict, list)) for value in values):
        return LITERAL[tuple(values)]
    choices = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(kind, list):
        choices = [{**schema, "type": each} for each in kind]
    elif kind == "array":
        return LIST[annotation(schema.get("items"))]
    elif kind in TYPES:
        return TYPES[kind]
    return UNION[tuple(map(annotation, choices))] if choices else Any


def describe(schema: Json) -> str:
    """The description, and whatever of the schema the annotation cannot say."""
    said = {"type", "enum", "default", "description", "title"}
    rest = {key: value for key, value in schema.items() if key not in said}
    parts = [schema.get("description", ""), f"Schema: {json.dumps(rest)}" if rest else ""]
    return " ".join(" ".join(parts).split())
