"""The crate's list of methods, measures and options."""

from typing import NamedTuple

from . import _core


class Option(NamedTuple):
    name: str
    kind: str
    help: str
    choices: tuple[str, ...] = ()


class Method(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    summary: str

    def options_with(self, measure: str | None) -> frozenset[str]:
        """The keywords that the method accepts with this measure; some measures have no radius."""
        return frozenset([*_core.method_options(self.name, measure)[1], "progress"])

    @property
    def options(self) -> frozenset[str]:
        return self.options_with(None)


_methods, _measures, _options = _core.catalogue()

METHODS = {name: Method(name, tuple(aliases), summary) for name, aliases, summary in _methods}
MEASURES = dict(_measures)
OPTIONS = {o["name"]: Option(o["name"], o["kind"], o["help"], tuple(o["choices"])) for o in _options}
OPTIONS["progress"] = Option(
    "progress", "bool", "show progress on stderr (default: in a terminal or notebook, after a second)"
)


def method_named(name: str) -> Method:
    """The method with this name or alias, in any letter case."""
    return METHODS[_core.method_options(name, None)[0]]
