"""Estimators for scikit-learn pipelines."""

from .._extras import needs_extra

with needs_extra("sklearn"):
    from ._classifiers import IntervalKNN, IntervalPNN
    from ._selector import RoughSelector

__all__ = ["IntervalKNN", "IntervalPNN", "RoughSelector"]
