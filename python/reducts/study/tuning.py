"""From all of a method's settings to one line per table, noise and classifier."""

from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reducts.study.cells import unpack_hits
from reducts.study.indices import classification_stability, nogueira, stability

TUNINGS = {
    "training": "Each fold uses the setting that did best in cross-validation within its training rows.",
    "mean": "Figures are means over all settings.",
    "optimistic": "Optimistic: each method uses the setting that did best on the test rows, "
    "so its accuracy is higher than new data would give.",
}
LINE = ["dataset", "method", "noise", "classifier"]
MEANS = ["accuracy", "size", "seconds"]
STABILITIES = ["nogueira", "nogueira_low", "nogueira_high", "akashata", "classification_stability"]


def kept_cells(cells: pd.DataFrame, tuning: str) -> pd.DataFrame:
    """The cells that ran and that count under this tuning. Of equal settings, the smaller subset wins."""
    ran = cells[cells["accuracy"].notna()]
    if tuning == "mean":
        return ran
    if tuning == "training":
        alone = cells.groupby("method")["variant"].transform("max")[ran.index] == 0
        ranked = ran[alone | ran["validation"].notna()].sort_values(
            ["validation", "size", "variant"], ascending=[False, True, True]
        )
        return ranked.drop_duplicates([*LINE, "fold"]).sort_index()
    settings = ran.groupby([*LINE, "variant"], as_index=False).agg(
        folds=("fold", "size"), accuracy=("accuracy", "mean"), size=("size", "mean")
    )
    # A setting must not win by failing on the hard folds.
    ranked = settings.round(12).sort_values(
        ["folds", "accuracy", "size", "variant"], ascending=[False, False, True, True]
    )
    return ran.merge(settings.loc[ranked.drop_duplicates(LINE).index, [*LINE, "variant"]])


def summarise(
    cells: pd.DataFrame, tuning: str, columns: dict[str, NDArray[np.intp]], reference: str
) -> pd.DataFrame:
    """Means, stabilities and ratios. A line on which nothing ran has gaps."""
    kept = kept_cells(cells, tuning)
    lines = cells.assign(failed=cells["error"].notna()).groupby(LINE, sort=False)[["failed"]].sum()
    lines[MEANS] = kept.groupby(LINE)[MEANS].mean()
    by_fold = kept.groupby([*LINE, "fold"])["accuracy"].mean().groupby(LINE)
    lines["accuracy_sd"] = by_fold.std()
    lines["folds"] = by_fold.size().reindex(lines.index, fill_value=0)
    # Subsets are compared between folds, so a mean over settings takes each setting apart.
    lines[STABILITIES] = _stabilities(kept if tuning == "mean" else kept.assign(variant=0), columns)
    against = lines.xs(reference, level="method")[MEANS].reindex(lines.index.droplevel("method"))
    ratios = [f"{name}_ratio" for name in MEANS]
    lines[ratios] = lines[MEANS].to_numpy() / against.where(against > 0).to_numpy()
    order = ["accuracy", "accuracy_sd", "size", "seconds", *ratios, *STABILITIES, "folds", "failed"]
    return lines[order].reset_index()


def _stabilities(kept: pd.DataFrame, columns: dict[str, NDArray[np.intp]]) -> pd.DataFrame:
    @cache
    def of_subsets(subsets: tuple[tuple[int, ...], ...], dataset: str) -> tuple[float, ...]:
        places, width = [columns[dataset].searchsorted(subset) for subset in subsets], len(columns[dataset])
        value, _, low, high = nogueira(places, width)
        return value, low, high, stability(places, width, "akashata")

    selecting = kept[kept["features"].notna()]
    features, hits = selecting["features"].to_numpy(), selecting["hits"].to_numpy()
    found = []
    for (*line, _), rows in selecting.groupby([*LINE, "variant"]).indices.items():
        if len(rows) > 1:
            measured = not pd.isna(hits[rows]).any()
            agreement = classification_stability(list(map(unpack_hits, hits[rows]))) if measured else np.nan
            found.append((*line, *of_subsets(tuple(features[rows]), line[0]), agreement))
    return pd.DataFrame(found, columns=[*LINE, *STABILITIES]).groupby(LINE).mean().astype(float)
