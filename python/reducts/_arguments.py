"""Checks of single arguments, with errors that name them."""

import numbers
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np


def expect(name: str, value: Any, kinds: Any, description: str) -> Any:
    if not isinstance(value, kinds):
        raise TypeError(f"{name} must be {description}, not {value!r}")
    return value


def number(name: str, value: Any) -> float:
    if type(value) is float:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(max(-1e308, min(value, 1e308))) if isinstance(value, int) else float(value)


def numbers_of(name: str, values: Any) -> list[float]:
    return [number(name, value) for value in expect(name, values, Iterable, "a list of numbers")]


def integer(name: str, value: Any) -> int:
    if name == "random_state" and isinstance(value, np.random.RandomState | np.random.Generator):
        return int.from_bytes(value.bytes(4), "little")
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not (-(2**31) if name == "n_jobs" else 0) <= value < 2**63:
        raise ValueError(f"{name} must be {'smaller' if value > 0 else 'positive'}, not {value}")
    return operator.index(value)
