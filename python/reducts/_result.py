"""What `reduce` returns."""

import copy
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _frames
from ._core import VERSION
from ._printing import describe, some
from ._table import Source, is_sparse

# The version of `to_dict`'s layout.
FORMAT = 1


class ReductsWarning(UserWarning):
    """Something about the data that the caller should know."""


class Step(NamedTuple):
    """One feature added or dropped, the measure after it, and the seconds since the call began."""

    action: str
    feature: int
    value: float | None
    seconds: float


@dataclass
class Timing:
    total: float
    phases: dict[str, float]
    evaluations: int
    threads: int


class Fit(NamedTuple):
    """IRFFR's isotonic fit. `order` lists the columns by granularity, and the arrays follow it."""

    order: NDArray[np.intp]
    granularity: NDArray[np.float64]
    entropy: NDArray[np.float64]
    fitted: NDArray[np.float64]
    rising: bool
    group_ends: NDArray[np.intp]


class Reduct:
    """The selected columns and how they were found. It pickles, and holds no reference to X."""

    def __init__(self, record: dict[str, Any]) -> None:
        """`record` is laid out as `to_dict` gives it."""
        self.features: NDArray[np.intp] = np.array(record["features"], np.intp)
        self.method: str = record["method"]
        self.measure: str | None = record["measure"]
        self.value: float | None = record["value"]
        self.full_value: float | None = record["full_value"]
        self.steps = [Step(**step) for step in record["steps"]]
        self.stopped: str = record["stopped"]
        self.ignored: dict[str, str] = record["ignored"]
        self.dropped_rows: NDArray[np.intp] = np.array(record["dropped_rows"], np.intp)
        self.task: str = record["task"]
        self.predictive: bool | None = record["predictive"]
        self.options: dict[str, Any] = record["options"]
        self.timing = Timing(**record["timing"])
        self.fit: Fit | None = None
        if fit := record["fit"]:
            arrays: dict[str, Any] = {key: np.array(value) for key, value in fit.items()}
            self.fit = Fit(**arrays | {"rising": fit["rising"]})
        self._version: str = record.get("version", VERSION)
        self._n_columns: int = record["n_columns"]
        self._columns: list[str] | None = record["columns"]
        self._target_columns: list[int] = record["target_columns"]

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Reduct":
        """The result that `to_dict` stored."""
        if record.get("format") != FORMAT:
            raise ValueError(
                f"the result has format {record.get('format')!r}, but this version reads {FORMAT}"
            )
        return cls(copy.deepcopy(record))

    def to_dict(self) -> dict[str, Any]:
        """Everything, in plain JSON types."""
        plain = (
            "method",
            "measure",
            "value",
            "full_value",
            "stopped",
            "task",
            "predictive",
            "ignored",
            "options",
        )
        return {
            "format": FORMAT,
            "version": self._version,
            "features": self.features.tolist(),
            "names": self.names,
            **{key: copy.deepcopy(getattr(self, key)) for key in plain},
            "steps": [step._asdict() for step in self.steps],
            "dropped_rows": self.dropped_rows.tolist(),
            "timing": asdict(self.timing),
            "fit": self.fit
            and {key: np.asarray(value).tolist() for key, value in self.fit._asdict().items()},
            "n_columns": self._n_columns,
            "columns": copy.copy(self._columns),
            "target_columns": list(self._target_columns),
        }

    def name_of(self, column: int) -> str:
        """The name of the column at this position in X."""
        return f"x{column}" if self._columns is None else self._columns[column]

    @property
    def names(self) -> list[str]:
        """The selected columns' names, in the order chosen."""
        return [self.name_of(column) for column in self.features]

    @property
    def mask(self) -> NDArray[np.bool_]:
        """One bool for each column of X."""
        mask = np.zeros(self._n_columns, bool)
        mask[self.features] = True
        return mask

    @property
    def groups(self) -> list[NDArray[np.intp]] | None:
        """IRFFR's groups of columns."""
        return None if self.fit is None else np.split(self.fit.order, self.fit.group_ends[:-1])

    def transform(self, X: Any) -> Any:
        """The selected columns of X, in X's order and the same kind of container."""
        source = None if is_sparse(X) else Source(X)
        width, names = (X.shape[1], None) if source is None else (source.n_columns, source.names)
        # New rows need not bring a target that X held as a column.
        absent = self._target_columns if width == self._n_columns - len(self._target_columns) else []
        if names is not None and self._columns is not None:
            _check_names(names, [name for at, name in enumerate(self._columns) if at not in absent])
        if width + len(absent) != self._n_columns:
            raise ValueError(f"X has {width} columns, but the reduct was found on {self._n_columns}")
        positions = [column - sum(at < column for at in absent) for column in sorted(self.features.tolist())]
        if source is None:
            return X.tocsc()[:, positions].asformat(X.format)
        if names is not None:
            return _frames.take(X, positions)
        if isinstance(X, np.ndarray):
            return X[:, positions]
        return (
            [[row[at] for at in positions] for row in X]
            if isinstance(X, list | tuple)
            else source.take(positions)
        )

    def __repr__(self) -> str:
        return describe(self, self._n_columns - len(self._target_columns))


def _check_names(found: list[str], expected: list[str]) -> None:
    if found != expected:
        missing, unseen = sorted(set(expected) - set(found)), sorted(set(found) - set(expected))
        faults = [
            f"{what}: {some(names)}" for what, names in (("missing", missing), ("new", unseen)) if names
        ]
        moved = (
            f"'{ours}' stands where '{theirs}' did"
            for ours, theirs in zip(found, expected, strict=False)
            if ours != theirs
        )
        raise ValueError(f"the columns of X differ from those at fit; {'; '.join(faults) or next(moved)}")
