"""Compare ways to select features over tables, radii, folds and noise."""

from reducts._extras import needs_extra

with needs_extra("study"):
    from reducts.study.indices import classification_stability, nogueira, stability
    from reducts.study.papers import PAPERS
    from reducts.study.plan import compare
    from reducts.study.results import Study
    from reducts.study.significance import critical_distance, duel, friedman, iman_davenport
    from reducts.study.splits import HalfSplit

__all__ = [
    "PAPERS",
    "HalfSplit",
    "Study",
    "classification_stability",
    "compare",
    "critical_distance",
    "duel",
    "friedman",
    "iman_davenport",
    "nogueira",
    "stability",
]
