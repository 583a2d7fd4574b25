"""Name the extra that a missing import belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports that only the given extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed; it comes with the '{extra}' extra of reducts: "
            f'pip install ".[{extra}]" in a clone',
            name=error.name,
        ) from error
