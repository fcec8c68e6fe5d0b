"""Swaps tool bodies in LangChain and LangGraph: `_run` and `_arun`, of any class of tool."""

import inspect
import sys
import weakref
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from .bodies import code_of, names_in
from .channel import Json
from .own_call import OwnCall, as_validated
from .patching import patch_once
from .trial import trial

# Tools are bound to a model long before it is called, so each one that exists is claimed.
tools: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
# These have a way in that may never get to `_run`.
unswappable: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
output_names: set[str] = set()
# The argument under which a call's input is handed to our `_run`.
SENT = "_callsheet_sent"
HANDOFF_PREFIXES = ("transfer_to_", "transfer_back_to_", "handoff_to_")


def patch_tools(module: Any) -> None:
    patch_once(module.BaseTool, "__init__", note_tool)
    trial.lasting_claims.append(lambda: claim(list(tools.values())))


def note_tool(initialise: Any, tool: Any, /, *values: Any, **named: Any) -> None:
    initialise(tool, *values, **named)
    if swap(type(tool)):
        tools[id(tool)] = tool
        claim([tool])
    else:
        unswappable[id(tool)] = tool


def swap(kind: Any) -> bool:
    """Patches a class of tool, and gives whether all its calls are sure to pass the patch."""
    if not inspect.isfunction(inspect.getattr_static(kind, "_run")):
        return False
    patch_once(kind, "_to_args_and_kwargs", note_input)
    patch_once(kind, "_run", run)
    # The base's `_arun` calls `_run`, and LangChain checks whether a class still has it.
    if kind._arun is not sys.modules["langchain_core.tools.base"].BaseTool._arun:
        patch_once(kind, "_arun", run_async)
    ways_in = [getattr(kind, name) for name in ("invoke", "ainvoke", "run", "arun")]
    return all(way.__module__.startswith("langchain_core.") for way in ways_in)


def is_in_doubt(name: str) -> bool:
    """Whether a call of this name may go to a tool that is not swapped."""
    return any(tool.name == name for tool in list(unswappable.values()))


def answered(name: str, call_id: str) -> None:
    if not is_in_doubt(name):
        trial.framework_answered(name, call_id)


def claim(some: Iterable[Any]) -> None:
    swapped, handoffs, outputs = [], {}, sorted(output_names)
    for tool in some:
        if target := handoff_target(tool):
            handoffs[tool.name] = target
        elif body_of(tool) is None:
            outputs.append(tool.name)
        elif not is_in_doubt(tool.name):
            swapped.append(tool.name)
    trial.claim(tools=swapped, handoffs=handoffs, outputs=outputs)


def body_of(tool: Any) -> Any:
    """None for the tool by which an agent gives its structured response."""
    if type(tool).__module__ in ("langchain_core.tools.structured", "langchain_core.tools.simple"):
        return tool.func or tool.coroutine
    return tool._run


def handoff_target(tool: Any) -> str | None:
    if tool.name in trial.suite_tools:
        return None
    # LangGraph's swarm and supervisor mark theirs.
    if target := (tool.metadata or {}).get("__handoff_destination"):
        return str(target)
    for prefix in HANDOFF_PREFIXES:
        if tool.name.startswith(prefix) and "Command" in names_in(code_of(body_of(tool))):
            return str(tool.name.removeprefix(prefix))
    return None


def note_input(parse: Any, tool: Any, tool_input: Any, /, *values: Any, **named: Any) -> Any:
    """Hands the input on to `_run`, which gets only what validation has made of it."""
    inputs, arguments = parse(tool, tool_input, *values, **named)
    return inputs, {**arguments, SENT: tool_input}


def run(body: Any, tool: Any, /, *values: Any, **named: Any) -> Any:
    call = own_call(tool, values, named)
    if call is None:
        return body(tool, *values, **named)
    return call.run(lambda: body(tool, *values, **named))


async def run_async(body: Any, tool: Any, /, *values: Any, **named: Any) -> Any:
    call = own_call(tool, values, named)
    if call is None:
        return await body(tool, *values, **named)
    return await call.run_async(lambda: body(tool, *values, **named))


def own_call(tool: Any, values: Any, named: dict[str, Any]) -> OwnCall | None:
    """Takes the input out of `named`. Gives None for a handoff, which runs as it is."""
    sent = named.pop(SENT, None)
    if handoff_target(tool):
        return None
    offered = list(tool.args)
    if not isinstance(sent, dict):
        sent = {**dict(zip(offered, values, strict=False)), **named}
    # The rest was injected: the graph's state, a store, the runtime.
    args = {name: value for name, value in sent.items() if name in offered or name == "__arg1"}
    config = named.get("config")
    configurable = config.get("configurable", {}) if isinstance(config, dict) else {}
    context = [value for name, value in configurable.items() if not name.startswith("__")]
    context += [getattr(value, "context", None) for value in named.values()]

    def shape(value: Json, is_error: bool) -> Any:
        return (value, None) if tool.response_format == "content_and_artifact" else value

    return OwnCall(tool.name, as_validated(args, named), body_of(tool), context, shape)


def patch_results(module: Any) -> None:
    patch_once(module.ToolMessage, "__init__", note_result)


def note_result(initialise: Any, message: Any, /, *values: Any, **named: Any) -> None:
    initialise(message, *values, **named)
    # The agent's own code may have got a result by going round the tool.
    maker = sys._getframe(2).f_globals.get("__name__", "")
    is_frameworks = maker.startswith(("langchain.", "langchain_core.tools", "langgraph.prebuilt"))
    if message.name and (is_frameworks or message.status == "error"):
        answered(message.name, message.tool_call_id)


def patch_tool_node(module: Any) -> None:
    patch_once(module.ToolNode, "_run_one", run_one)
    patch_once(module.ToolNode, "_arun_one", run_one_async)
    graph = import_module("langgraph.pregel").Pregel
    patch_once(graph, "stream", run_graph)
    patch_once(graph, "astream", run_graph)


def run_graph(original: Any, graph: Any, /, *values: Any, **named: Any) -> Any:
    """A graph with a `ToolNode` runs its model's calls itself, unless it pauses or stops first."""
    for node in graph.nodes.values():
        names = getattr(getattr(node, "bound", None), "tools_by_name", ())
        trial.starts_loop([name for name in names if not is_in_doubt(name)])
    return original(graph, *values, **named)


def run_one(original: Any, node: Any, /, call: Any, *values: Any, **named: Any) -> Any:
    """Here the agent's middleware may answer a call in the tool's place."""
    result = original(node, call, *values, **named)
    answered(call["name"], call["id"])
    return result


async def run_one_async(original: Any, node: Any, /, call: Any, *values: Any, **named: Any) -> Any:
    result = await original(node, call, *values, **named)
    answered(call["name"], call["id"])
    return result


def patch_parsers(module: Any) -> None:
    patch_once(module.JsonOutputToolsParser, "__init__", note_parser)
    trial.lasting_claims.append(lambda: claim([]))


def note_parser(initialise: Any, parser: Any, /, *values: Any, **named: Any) -> None:
    """`with_structured_output` offers its schema as a tool, and reads the call with a parser."""
    initialise(parser, *values, **named)
    output_names.update(getattr(schema, "__name__", "") for schema in getattr(parser, "tools", ()))
    output_names.add(getattr(parser, "key_name", ""))
    claim([])


def patch_approvals(module: Any) -> None:
    patch_once(module, "interrupt", ask_user)


def ask_user(pause: Any, request: Any, /, **named: Any) -> Any:
    """The middleware asks about all of a step's calls at once, or about each on its own."""
    decisions = []
    for action in request.get("action_requests", [request]):
        granted = trial.approval(action["name"], action["args"])
        if granted is None:
            return pause(request, **named)
        decisions.append({"type": "approve" if granted else "reject"})
    return {"decisions": decisions} if "action_requests" in request else decisions[0]
