"""`reduce` as a scikit-learn selector."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .._reduce import Columns, reduce
from ._validation import require_target, validated


class RoughSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `reducts.reduce` selects, and takes its options.

    After `fit`, `reduct_` is the result, with the order of selection. `transform` gives the columns
    in their own order, in the kind of container that it was given.
    """

    def __init__(
        self,
        method: str = "knn",
        *,
        radius: float | None = None,
        measure: str | None = None,
        precision: float | None = None,
        threshold: float | None = None,
        prune: bool | None = None,
        metric: str | None = None,
        scale: str | None = None,
        batch: int | None = None,
        radii: Iterable[float] | None = None,
        theta: float | None = None,
        delta: float | None = None,
        for_class: Any = None,
        task: str | None = None,
        detect_identifiers: bool | None = None,
        max_features: int | None = None,
        n_features_to_select: int | None = None,
        include: Columns = None,
        exclude: Columns = None,
        categorical: Columns = None,
        n_jobs: int | None = None,
        random_state: int | None = 0,
        timeout: float | None = None,
        progress: bool | None = None,
    ) -> None:
        # scikit-learn wants each parameter spelled out, and stored under its own name.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    def fit(self, X: Any, y: Any = None) -> "RoughSelector":
        X, options = validated(self, X, reset=True, least_rows=2), self.get_params(deep=False)
        if options["measure"] is None and options["method"] == "knn":
            require_target(self, y)
        reduct = reduce(X, y, **options)
        if not len(reduct.features):
            raise TimeoutError(
                f"timeout={options['timeout']} passed before any feature was selected; raise it"
            )
        self.reduct_ = reduct
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.reduct_.transform(validated(self, X, reset=False))

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.reduct_.mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
