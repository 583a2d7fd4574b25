"""Fast, exact rough-set feature selection."""

from ._core import VERSION as __version__
from ._inspect import (
    Approximations,
    Neighborhoods,
    approximations,
    core,
    feature_scores,
    isotonic,
    neighborhoods,
    score,
)
from ._intervals import to_intervals
from ._reduce import reduce, sweep
from ._result import Reduct, ReductsWarning

__all__ = [
    "Approximations",
    "Neighborhoods",
    "Reduct",
    "ReductsWarning",
    "__version__",
    "approximations",
    "core",
    "feature_scores",
    "isotonic",
    "neighborhoods",
    "reduce",
    "score",
    "sweep",
    "to_intervals",
]
