"""scikit-learn's checks of X, letting frames, text and intervals through as they are."""

from typing import Any

from sklearn.utils.validation import check_array, validate_data

from .._frames import column_names
from .._table import as_array, is_sparse


def validated(estimator: Any, X: Any, reset: bool, least_rows: int = 1) -> Any:
    """X, after recording or comparing its width and column names."""
    if column_names(X) is None:
        X = check_array(
            X if is_sparse(X) else as_array(X, "X"),
            accept_sparse=True,
            dtype=None,
            allow_nd=True,
            ensure_all_finite=False,
            ensure_min_samples=least_rows,
            estimator=estimator,
        )
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def require_target(estimator: Any, y: Any) -> None:
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but the target y is None")
