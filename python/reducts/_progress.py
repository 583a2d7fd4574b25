"""The progress line of a long call."""

import sys
from typing import Any

QUIET_SECONDS = 1.0


class Progress:
    """Called by the crate as it works. `wanted=None` shows only long calls, and only to a person."""

    def __init__(self, wanted: bool | None) -> None:
        self._wanted = wanted
        self._bar: Any = None
        if wanted:
            self(0.0, 0, 0)

    def __call__(self, seconds: float, selected: int, evaluations: int) -> None:
        if self._bar is None:
            if not self._wanted and (seconds < QUIET_SECONDS or not _is_watched()):
                return
            from tqdm import tqdm

            self._bar = tqdm(desc="reducts", unit=" subsets", leave=False, miniters=0, file=sys.stderr)
        self._bar.set_postfix_str(f"{selected} selected", refresh=False)
        self._bar.update(max(0, evaluations - self._bar.n))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
