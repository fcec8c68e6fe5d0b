"""Patches each framework as the agent imports it, so that one that is not used costs nothing."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For a framework's module: our module and its function, which is given the first to patch.
PATCHES = {
    "agents": ("openai_agents", "patch"),
    "google.adk.models.llm_request": ("google_adk", "patch_requests"),
    "google.adk.sessions.base_session_service": ("google_adk", "patch_sessions"),
    "langchain.agents.middleware.human_in_the_loop": ("langchain", "patch_approvals"),
    "langchain_core.messages.tool": ("langchain", "patch_results"),
    "langchain_core.output_parsers.openai_tools": ("langchain", "patch_parsers"),
    "langchain_core.tools.base": ("langchain", "patch_tools"),
    "langgraph.prebuilt.tool_node": ("langchain", "patch_tool_node"),
    "pydantic_ai._tool_manager": ("pydantic_ai", "patch"),
    "pydantic_ai.tool_manager": ("pydantic_ai", "patch"),
}


class PatchingFinder:
    def find_spec(self, name: str, *place: Any, **more: Any) -> ModuleSpec | None:
        if name not in PATCHES:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, *place, **more)
            if spec is not None:
                if spec.loader is not None:
                    patch_after_loading(spec.loader, name)
                return spec
        return None


def patch_after_loading(loader: Any, name: str) -> None:
    load = loader.exec_module

    def load_and_patch(module: ModuleType) -> None:
        load(module)
        if module.__name__ == name:
            patch(module)

    loader.exec_module = load_and_patch


def patch(module: ModuleType) -> None:
    ours, function = PATCHES[module.__name__]
    try:
        getattr(import_module(f"{__package__}.{ours}"), function)(module)
    except (AttributeError, ImportError) as error:
        # What is not patched is not claimed, and Callsheet lets no such call through.
        print(f"Callsheet cannot patch this version of {module.__name__}: {error}", file=sys.stderr)


def swap_on_import() -> None:
    sys.meta_path.insert(0, PatchingFinder())
    # A `sitecustomize`, as of a tracing tool, may have imported some already.
    for name in PATCHES:
        if name in sys.modules:
            patch(sys.modules[name])
