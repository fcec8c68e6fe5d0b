"""Swaps tool bodies in Pydantic AI: `call_tool` of each toolset that has tools of its own."""

from importlib import import_module
from typing import Any

from .own_call import OwnCall, as_validated
from .patching import is_patched, patch_once
from .trial import trial

# The agent's own code runs an "external" tool, where no swap reaches.
KINDS_WITH_A_BODY = ("function", "unapproved")


def patch(module: Any) -> None:
    patch_once(module.ToolManager, "for_run_step", swap_all)
    if hasattr(module.ToolManager, "resolve_deferred_tool_calls"):
        patch_once(module.ToolManager, "resolve_deferred_tool_calls", ask_user)


async def swap_all(for_run_step: Any, earlier: Any, /, ctx: Any) -> Any:
    """The tools are listed anew before each call to the model."""
    manager = await for_run_step(earlier, ctx)
    manager.toolset.apply(lambda toolset: patch_once(type(toolset), "call_tool", call_tool))
    tools = manager.tools.items()
    swapped = [name for name, tool in tools if is_swapped(tool)]
    trial.claim(
        tools=swapped,
        outputs=[name for name, tool in tools if tool.tool_def.kind == "output"],
    )
    trial.starts_loop(swapped)
    for call in latest_calls(ctx):
        # Another tool of the same name may be swapped, which says nothing about this one.
        if call.tool_name in swapped:
            trial.framework_answered(call.tool_name, call.tool_call_id)
    return manager


def is_swapped(tool: Any) -> bool:
    """A wrapper of the agent's own may add a tool, and run it without any toolset inside."""
    runs_it = type(tool.toolset).call_tool
    is_known = is_patched(runs_it) or runs_it.__module__.startswith("pydantic_ai.")
    return is_known and tool.tool_def.kind in KINDS_WITH_A_BODY


def latest_calls(ctx: Any) -> list[Any]:
    for message in reversed(ctx.messages):
        if message.kind == "response":
            return [part for part in message.parts if part.part_kind == "tool-call"]
    return []


async def call_tool(
    original: Any, toolset: Any, /, name: str, tool_args: Any, ctx: Any, tool: Any
) -> Any:
    def real() -> Any:
        return original(toolset, name, tool_args, ctx, tool)

    if tool.tool_def.kind not in KINDS_WITH_A_BODY:
        return await real()
    # A toolset around this one may have shown the tool to the model under another name.
    offered_name, args = name, tool_args
    for call in latest_calls(ctx):
        if call.tool_call_id == ctx.tool_call_id:
            offered_name, args = call.tool_name, as_validated(call.args_as_dict(), tool_args)
    schema = getattr(getattr(tool, "call_func", None), "__self__", None)
    body = getattr(schema, "function", toolset)
    context = ctx.deps if getattr(schema, "takes_ctx", False) else None
    return await OwnCall(offered_name, args, body, context).run_async(real)


async def ask_user(resolve: Any, manager: Any, /, requests: Any, **named: Any) -> Any:
    approvals = {}
    for call in requests.approvals:
        granted = trial.approval(call.tool_name, call.args_as_dict())
        if granted is not None:
            approvals[call.tool_call_id] = granted
    if not approvals:
        return await resolve(manager, requests, **named)
    return import_module("pydantic_ai").DeferredToolResults(approvals=approvals)
