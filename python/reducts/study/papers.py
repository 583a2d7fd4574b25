"""The experiments of the four papers, as arguments for `compare`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.model_selection import ShuffleSplit

from reducts.study.splits import HalfSplit


@dataclass(frozen=True)
class Paper:
    """A paper's tables, by the names that their files should have, and its protocol."""

    table_names: str
    protocol: dict[str, Any]
    folds: int
    splitter: Callable[[int], Any] = int

    @property
    def tables(self) -> list[str]:
        return self.table_names.split()

    def options(self, folds: int | None = None) -> dict[str, Any]:
        """The keywords for `compare`, optionally with another number of the paper's kind of fold."""
        return self.protocol | {"folds": self.splitter(self.folds if folds is None else folds)}


def _hundredths(first: int, last: int, step: int = 1) -> list[float]:
    return [value / 100 for value in range(first, last + 1, step)]


_LSG_METHODS = ["lsg", "fgs", "agar", "dbsar", "paar", "mgar"]

PAPERS = {
    "irffr": Paper(
        table_names="""cardiotocography colposcopies contraceptive diabetic_retinopathy forest_types
            ionosphere libras lsvt musk parkinson_speech penbased qsar_biodegradation segment
            sonar spectf steel_plates synthetic_control twonorm urban_land_cover vehicle
            wall_robot wdbc website_phishing wine_quality wireless_localization""",
        protocol={
            "methods": {
                name: name
                for name in ["irffr", "kcr", "fgs", "si", "agar", "esar", "nfefr", "qrsar", "dbsar"]
            },
            "radii": _hundredths(2, 40, 2),
            "noise": _hundredths(10, 40, 10),
            "classifiers": {"knn": "knn:n_neighbors=3", "cart": "cart", "svm": "svm"},
            "tuning": "mean",
        },
        folds=10,
        splitter=HalfSplit,
    ),
    "lsg": Paper(
        table_names="""breast_tissue cloud colposcopies diabetic_retinopathy flowmeter_a flowmeter_b
            flowmeter_c flowmeter_d glass ionosphere lsvt madelon magic musk page_blocks
            qsar_biodegradation seeds segment vehicle wdbc wireless_localization yeast""",
        protocol={
            "methods": {name: name for name in _LSG_METHODS}
            | {f"{name}-entropy": f"{name}:measure=entropy" for name in _LSG_METHODS},
            "radii": _hundredths(1, 20),
            "classifiers": {"knn": "knn", "svm": "svm"},
            "tuning": "optimistic",
            "classification_stability": False,
        },
        folds=5,
    ),
    "hmar": Paper(
        table_names="""australian colposcopies dermatology fertility forest_types glass heart ionosphere
            libras lsvt lymphography qsar_biodegradation segment sonar steel_plates
            synthetic_control urban_land_cover waveform wdbc wine""",
        protocol={
            "methods": {
                name: f"{name}:threshold=0.95" for name in ["hmar", "fgs", "agar", "esar", "dar", "dgar"]
            },
            "radii": _hundredths(2, 40, 2),
            "classifiers": {"knn": "knn"},
            "tuning": "mean",
            "classification_stability": False,
        },
        folds=5,
    ),
    "fric": Paper(
        table_names="""car_interval diabetic_retinopathy fish_interval heart hill_valley ionosphere segment
            water_interval waveform wdbc""",
        protocol={
            "methods": {name: name for name in ["fric", "pca", "fsrar", "dai", "coen", "dep"]},
            "grid": {"theta": _hundredths(50, 99), "delta": _hundredths(0, 18, 2)},
            "classifiers": {"knn": "interval_knn", "pnn": "pnn"},
            "tuning": "optimistic",
            "classification_stability": False,
        },
        folds=10,
        splitter=partial(ShuffleSplit, test_size=0.2),
    ),
}
