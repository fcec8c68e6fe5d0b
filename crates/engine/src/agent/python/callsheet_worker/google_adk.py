"""Swaps tool bodies in Google's Agent Development Kit, below its callbacks and confirmations."""

from importlib import import_module
from typing import Any

from .own_call import OwnCall
from .patching import patch_once
from .trial import trial

# These tools of the kit's own only steer the run. Callsheet knows the first as a handoff.
TRANSFER = "transfer_to_agent"
OUTPUTS = ("set_model_response", "exit_loop", "finish_task")


def patch_requests(module: Any) -> None:
    patch_once(module.LlmRequest, "append_tools", swap_all)


def swap_all(append_tools: Any, request: Any, /, tools: Any) -> Any:
    """Each tool adds itself to each request to the model."""
    for tool in tools or ():
        if not only_steers(tool):
            swap(type(tool))
            trial.claim(tools=[tool.name])
            trial.starts_loop([tool.name])
        elif tool.name in OUTPUTS:
            trial.claim(outputs=[tool.name])
    return append_tools(request, tools)


def only_steers(tool: Any) -> bool:
    made_in = getattr(getattr(tool, "func", type(tool)), "__module__", "")
    return tool.name in (TRANSFER, *OUTPUTS) and made_in.startswith("google.adk.")


def swap(kind: Any) -> None:
    """Patches a class of tool as near to its work as is known to be safe."""
    is_the_kits = kind.run_async.__module__.startswith("google.adk.")
    if is_the_kits and hasattr(kind, "_run_async_impl"):
        patch_once(kind, "_run_async_impl", run)
    elif is_the_kits and hasattr(kind, "_invoke_callable"):
        patch_once(kind, "_invoke_callable", invoke_function)
        if hasattr(kind, "_run_generator_as_node"):
            patch_once(kind, "_run_generator_as_node", invoke_generator)
    else:
        patch_once(kind, "run_async", run)
    if hasattr(kind, "check_require_confirmation"):
        patch_once(kind, "check_require_confirmation", ask_user)


async def run(original: Any, tool: Any, /, **named: Any) -> Any:
    if only_steers(tool):
        return await original(tool, **named)
    call = OwnCall(tool.name, named["args"], getattr(tool, "func", tool))
    return await call.run_async(lambda: original(tool, **named))


async def invoke_function(original: Any, tool: Any, /, target: Any, args_to_call: Any) -> Any:
    # The kit also calls a `require_confirmation` function in this way.
    if target is getattr(tool, "_require_confirmation", None) or only_steers(tool):
        return await original(tool, target, args_to_call)
    call = function_call(tool, args_to_call)
    return await call.run_async(lambda: original(tool, target, args_to_call))


async def invoke_generator(original: Any, tool: Any, /, **named: Any) -> Any:
    call = function_call(tool, named["args_to_call"])
    return await call.run_async(lambda: original(tool, **named))


def function_call(tool: Any, given: dict[str, Any]) -> OwnCall:
    injected = (getattr(tool, "_context_param_name", None), "tool_context", "input_stream")
    args = {name: value for name, value in given.items() if name not in injected}
    states = [given[name].state for name in given if name in injected[:2]]
    return OwnCall(tool.name, args, tool.func, states)


async def ask_user(check: Any, tool: Any, /, args: Any, tool_context: Any) -> Any:
    is_required = await check(tool, args, tool_context)
    if is_required and tool_context.tool_confirmation is None:
        granted = trial.approval(tool.name, args)
        if granted is not None:
            confirmation = import_module("google.adk.tools.tool_confirmation").ToolConfirmation
            tool_context.tool_confirmation = confirmation(confirmed=granted)
    return is_required


def patch_sessions(module: Any) -> None:
    patch_once(module.BaseSessionService, "append_event", note_results)


async def note_results(append_event: Any, service: Any, /, session: Any, event: Any) -> Any:
    for result in event.get_function_responses():
        trial.framework_answered(result.name, f"{event.id} {result.id}")
    return await append_event(service, session, event)
