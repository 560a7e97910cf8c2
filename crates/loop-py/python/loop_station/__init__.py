"""The referee of an agent experiment loop.

A `Station` says what may happen next, raises a `Refusal` for what may not, and audits what did.
The types of fields and replies are in `loop_station.types`.
"""

from ._native import __version__

__all__ = [
    "AsyncSession",
    "AsyncStation",
    "Refusal",
    "Session",
    "Station",
    "__version__",
    "execute",
    "types",
]

# Hooks run the command on every tool call of an agent, so the API loads only when it is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import types
    from ._aio import AsyncStation
    from ._memory import execute
    from ._refusal import Refusal
    from ._sessions import AsyncSession, Session
    from ._station import Station
else:
    _HOMES = {
        "AsyncSession": "._sessions",
        "AsyncStation": "._aio",
        "Refusal": "._refusal",
        "Session": "._sessions",
        "Station": "._station",
        "execute": "._memory",
    }

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "types":
            return import_module(".types", __name__)
        if name in _HOMES:
            return getattr(import_module(_HOMES[name], __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
