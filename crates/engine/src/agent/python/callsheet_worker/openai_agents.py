"""Swaps tool bodies in the OpenAI Agents SDK, below its validation, guardrails and approvals."""

import functools
import inspect
import json
import sys
from contextvars import ContextVar
from types import CellType
from typing import Any

from .bodies import code_of, names_in, names_set_by
from .channel import Json
from .own_call import OwnCall, as_validated
from .patching import around, is_patched, patch_once
from .trial import trial

# The name, the arguments and the agent's context of the call that is on its way to a body.
invocation: ContextVar[tuple[str, Json, Any]] = ContextVar("invocation")
# The user's answers, by the id of the call, until the SDK has taken them.
decisions: dict[str, bool] = {}
# For each tool that is switched off at the moment, the names that its `is_enabled` reads.
switched_off: dict[str, set[str]] = {}


def patch(sdk: Any) -> None:
    # Many a project has a package of its own that is called `agents`.
    if "agents.run_context" not in sys.modules or not hasattr(sdk, "FunctionTool"):
        return
    patch_once(getattr(sdk, "AgentBase", sdk.Agent), "get_all_tools", swap_all)
    trial.lasting_claims.append(switched_off.clear)
    make_result = sdk.ItemHelpers.tool_call_output_item
    sdk.ItemHelpers.tool_call_output_item = staticmethod(around(make_result, note_result))
    if execution := sys.modules.get("agents.run_internal.tool_execution"):
        patch_once(execution, "function_needs_approval", ask_user)
        patch_once(sdk.RunContextWrapper, "get_approval_status", give_decision)


async def swap_all(get_all_tools: Any, agent: Any, /, *values: Any, **named: Any) -> Any:
    """The SDK lists an agent's tools before each call to its model."""
    sdk = sys.modules["agents"]
    offered = await get_all_tools(agent, *values, **named)
    tools = [tool for tool in offered if isinstance(tool, sdk.FunctionTool)]
    for tool in tools:
        swap(tool)
    handoffs = {}
    for handoff in getattr(agent, "handoffs", ()):
        if isinstance(handoff, sdk.Handoff):
            handoffs[handoff.tool_name] = handoff.agent_name
        else:
            handoffs[sdk.Handoff.default_tool_name(handoff)] = handoff.name
    names = [tool.name for tool in tools]
    trial.claim(tools=names, handoffs=handoffs)
    trial.starts_loop(names)
    for tool in agent.tools:
        if isinstance(tool, sdk.FunctionTool):
            reads = set() if tool.name in names else names_in(code_of(tool.is_enabled))
            switched_off[tool.name] = reads
    return offered


def swap(tool: Any) -> None:
    # The SDK goes by the class of its own invoker, so that is kept and its inside is changed.
    holder, attribute = tool.on_invoke_tool, "_invoke_tool_impl"
    if not hasattr(holder, attribute):
        holder, attribute = tool, "on_invoke_tool"
    if is_patched(getattr(holder, attribute)):
        return
    cell = cell_of_body(getattr(holder, attribute))
    if cell is not None and not is_patched(cell.cell_contents):
        is_async = inspect.iscoroutinefunction(cell.cell_contents)
        cell.cell_contents = around(cell.cell_contents, run_body_async if is_async else run_body)

    async def invoke(original: Any, context: Any, arguments: str) -> Any:
        name, args = getattr(context, "tool_name", tool.name), parsed(arguments)
        real = functools.partial(original, context, arguments)
        own_context = getattr(context, "context", None)
        if cell is None:
            return await OwnCall(name, args, original, own_context).run_async(real)
        token = invocation.set((name, args, own_context))
        try:
            return await real()
        finally:
            invocation.reset(token)

    patch_once(holder, attribute, invoke)


def cell_of_body(invoke: Any, depth: int = 2) -> CellType | None:
    """Where `function_tool` keeps the function. A tool that was made in another way has none."""
    if not inspect.isfunction(invoke) or invoke.__globals__.get("__name__") != "agents.tool":
        return None
    cells = dict(zip(invoke.__code__.co_freevars, invoke.__closure__ or (), strict=True))
    inner = cells.get("_on_invoke_tool_impl")
    if inner is not None and depth:
        return cell_of_body(inner.cell_contents, depth - 1)
    return cells.get("the_func")


def run_body(body: Any, /, *values: Any, **named: Any) -> Any:
    return own_call(body, values, named).run(lambda: body(*values, **named))


async def run_body_async(body: Any, /, *values: Any, **named: Any) -> Any:
    return await own_call(body, values, named).run_async(lambda: body(*values, **named))


def own_call(body: Any, values: Any, named: Any) -> OwnCall:
    name, args, context = invocation.get()
    if trial.suite_tools.get(name) == "mocked":
        refuse_to_mock_a_switch(name, body)
    validated = inspect.signature(body).bind_partial(*values, **named).arguments
    return OwnCall(name, as_validated(args, validated), body, context)


def refuse_to_mock_a_switch(name: str, body: Any) -> None:
    for other, reads in list(switched_off.items()):
        if reads and (shared := reads & names_set_by(code_of(body))):
            trial.unfit(
                f"the body of `{name}` sets `{min(shared)}`, which switches `{other}` on, and a "
                f"mock would not: give `{name}` `live: true` in tools.yaml (`tools.wrap(fn)` "
                "mocks a function that it calls), or set that state before the agent runs"
            )


def parsed(arguments: str) -> Json:
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return arguments


def note_result(make_result: Any, /, tool_call: Any, *values: Any, **named: Any) -> Any:
    if hasattr(tool_call, "name") and hasattr(tool_call, "call_id"):
        trial.framework_answered(tool_call.name, tool_call.call_id)
    return make_result(tool_call, *values, **named)


async def ask_user(evaluate: Any, tool: Any, context: Any, call: Any, /, **named: Any) -> Any:
    evaluation = await evaluate(tool, context, call, **named)
    if evaluation is True or getattr(evaluation, "outcome", None) == "require_approval":
        granted = trial.approval(tool.name, parsed(call.arguments))
        if granted is not None:
            decisions[call.call_id] = granted
    return evaluation


def give_decision(status: Any, context: Any, /, tool_name: str, call_id: str, **named: Any) -> Any:
    granted = decisions.pop(call_id, None)
    if granted is None:
        return status(context, tool_name, call_id, **named)
    if asked := named.get("current_invocation"):
        (context.approve_tool if granted else context.reject_tool)(asked)
    return granted
