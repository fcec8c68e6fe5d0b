"""Makes an exception again from the `Class: text` that was recorded of it."""

from typing import Any

from .trial import trial


def exception_from(tool: str, recorded: str) -> BaseException | None:
    """Gives None for an error that was not an exception."""
    name, _, text = recorded.partition(": ")
    kinds = classes_named(name)
    if not kinds and not (name.isidentifier() and name.endswith(("Error", "Exception"))):
        return None
    if len(kinds) == 1:
        try:
            made = kinds[0](text)
            if str(made) == text:
                return made
        except Exception:
            pass  # The class needs more than a text.
    return stand_in(tool, name, text, kinds or [Exception])


def classes_named(name: str) -> list[type[Exception]]:
    """The classes of that name that are loaded, each before its bases."""
    seen, waiting = {Exception}, [Exception]
    while waiting:
        new = set(type.__subclasses__(waiting.pop())) - seen
        seen |= new
        waiting += new
    kinds = [kind for kind in seen if kind.__name__ == name and kind.__module__ != __name__]
    return sorted(kinds, key=lambda kind: (-len(kind.__mro__), kind.__module__))


def stand_in(tool: str, name: str, text: str, kinds: list[type[Exception]]) -> BaseException:
    """An exception that is caught as any of these classes, and has nothing but its text."""
    advice = f"the recording of `{tool}` has only the text of its {name}: give it `live: true`"

    def lacks(error: Any, attribute: str) -> Any:
        # Callsheet itself asks whether an exception is a group.
        if attribute.startswith("_") or attribute == "exceptions":
            raise AttributeError(attribute)
        trial.unfit(f"the agent reads `{attribute}` of an exception, but {advice}")

    members = {
        "__module__": __name__,
        "__init__": lambda error, text: None,
        "__str__": lambda error: text,
        "__getattr__": lacks,
    }
    try:
        error: BaseException = type(name, tuple(kinds), members)(text)
    except TypeError:
        trial.unfit(f"an exception cannot be raised again, as {advice}")
    return error
