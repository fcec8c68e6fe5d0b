"""A call that has reached the body of one of the agent's own tools. Callsheet says what happens."""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .bodies import asks_for_approval, leads_to_world
from .channel import Json
from .recorded_errors import exception_from
from .trial import trial
from .values import as_json, json_text

# The tool whose real body is running. One call may pass several patches on its way there.
running: ContextVar[str | None] = ContextVar("running", default=None)


class OwnCall:
    def __init__(
        self,
        tool: str,
        args: Json,
        body: Any,
        context: Any = None,
        shape: Callable[[Json, bool], Any] = lambda value, is_error: value,
    ) -> None:
        """`body` and the agent's `context` are only looked at. `shape` is given the world's
        answer and whether it is an error, and makes of it what the caller expects."""
        self.tool, self.args, self.body, self.context, self.shape = tool, args, body, context, shape
        self.live_id: int | None = None
        # What the agent gets.
        self.value: Any = None

    def run(self, real: Callable[[], Any]) -> Any:
        if self.may_run():
            with self.running_for_real():
                self.value = real()
        return self.value

    async def run_async(self, real: Callable[[], Awaitable[Any]]) -> Any:
        if self.may_run():
            with self.running_for_real():
                self.value = await real()
        return self.value

    def may_run(self) -> bool:
        """Whether the real body is to run. If not, `value` holds the world's answer."""
        kind = trial.suite_tools.get(self.tool)
        if running.get() == self.tool or (kind == "live" and not trial.is_in_turn):
            return True
        trial.reaches_body(self.tool)
        # An MCP client may offer a tool of the world under a name that the suite does not have.
        if kind != "live" and leads_to_world([self.body, self.context], trial.world_address):
            return True
        if kind == "mocked" and asks_for_approval(self.body):
            trial.unfit(
                f"`{self.tool}` asks for approval inside its body, which a mock would skip: "
                "give it `live: true` in tools.yaml, and mock the function that it calls "
                "to do the work, with `tools.wrap(fn)`"
            )
        args = json_text(self.args)
        answer = trial.ask({"own_call": {"tool": self.tool, "args": args}})
        self.live_id = answer.get("run")
        if self.live_id is None:
            self.take(answer)
        return self.live_id is not None

    @contextmanager
    def running_for_real(self) -> Iterator[None]:
        token = running.set(self.tool)
        try:
            yield
        except Exception as error:
            if not self.report(raised=f"{type(error).__name__}: {error}"):
                raise
        else:
            # What a stream holds is not known until the agent has read it.
            if not (inspect.isgenerator(self.value) or inspect.isasyncgen(self.value)):
                self.report(result=self.value)
        finally:
            running.reset(token)

    def report(self, **outcome: Any) -> bool:
        """Says how a live body ended. Gives whether a fault has taken the place of that."""
        if self.live_id is None:
            return False
        outcome = {key: as_json(value) for key, value in outcome.items()}
        answer = trial.ask({"ran": {"id": self.live_id, **outcome}})
        if "error" in answer:
            self.take(answer)
        return "error" in answer

    def take(self, answer: Json) -> None:
        if "error" not in answer:
            self.value = self.shape(answer["result"], False)
            return
        error = answer["error"]
        if answer.get("transport"):
            is_timeout = error["kind"].startswith("timeout")
            raise (TimeoutError if is_timeout else ConnectionError)(error["message"])
        if error["kind"] == "failed" and trial.tool_details[self.tool]["is_recorded"]:
            raised = exception_from(self.tool, error["message"])
            if raised is not None:
                raise raised
        self.value = self.shape({"error": error}, True)


def as_validated(sent: Json, validated: dict[str, Any]) -> Json:
    """The arguments that the model sent, with the framework's mending, as of "42" into 42.

    The framework's own would also hold defaults, and what it injects.
    """
    if not isinstance(sent, dict):
        return sent
    args = dict(sent)
    for name, value in validated.items():
        if name in sent and isinstance(value, (str, int, float)) and value != sent[name]:
            args[name] = value
    return args
