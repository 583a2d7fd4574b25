"""A result as text for people."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Reduct

MOST_PRINTED_STEPS = 30


def describe(result: "Reduct", width: int) -> str:
    lines = [
        f"{result.method} selected {len(result.features)} of {width} features in {result.timing.total:.3g} s"
    ]
    lines += _step_table(result)
    if (
        any(step.action == "drop" for step in result.steps)
        or len(result.steps) > MOST_PRINTED_STEPS
        or not result.steps
    ):
        lines.append(f"selected: {some(result.names)}")
    if result.value is not None and result.full_value is not None:
        lines.append(f"{result.measure} {result.value:.4f}; on all features {result.full_value:.4f}")
    notes = [
        (result.task != "classification", f"target taken for {result.task}"),
        (result.predictive is False, "no feature predicts the target better than chance"),
        (result.stopped != "done", f"stopped early: {result.stopped}"),
        (result.ignored, "set aside: " + some([f"{name} ({why})" for name, why in result.ignored.items()])),
        (
            len(result.dropped_rows),
            f"rows left out for missing over half their features: {len(result.dropped_rows)}",
        ),
    ]
    return "\n".join(lines + [note for applies, note in notes if applies])


def _step_table(result: "Reduct") -> list[str]:
    steps = (
        result.steps[-MOST_PRINTED_STEPS:] if result.method == "bgs" else result.steps[:MOST_PRINTED_STEPS]
    )
    rows = [("  feature", result.measure or "", "seconds")] if steps else []
    for action, feature, value, seconds in steps:
        label = f"{'+' if action == 'add' else '-'} {_printable(result.name_of(feature))}"
        rows.append((label, "" if value is None else f"{value:.4f}", f"{seconds:.4f}"))
    first, second = (max((len(row[at]) for row in rows), default=0) for at in (0, 1))
    hidden = len(result.steps) - len(steps)
    table = [f"{label:<{first}}  {value:>{second}}  {seconds:>7}" for label, value, seconds in rows]
    return table + [f"  and {hidden} other steps"] * (hidden > 0)


def _printable(name: str) -> str:
    """Control characters in a name must not reach a terminal."""
    return name if name.isprintable() else repr(name)


def some(items: list[str]) -> str:
    hidden = len(items) - MOST_PRINTED_STEPS
    return ", ".join(map(_printable, items[:MOST_PRINTED_STEPS])) + f" and {hidden} more" * (hidden > 0)
