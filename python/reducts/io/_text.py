"""Text as people type it."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

LOOKALIKES = (
    {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
    | dict.fromkeys((0xA0, 0x2009, 0x202F, 0x3000), ord(" "))
    | {0x2212: ord("-"), 0x200B: None, 0xFEFF: None}
)


def tidy(text: str) -> str:
    """One spelling for what looks the same. Not NFKC, which would turn a squared 10 into 102."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(LOOKALIKES)
    return text.replace("\0", "").strip()


def misspelling(levels: Sequence[str], counts: Sequence[int]) -> tuple[int, int] | None:
    """A level that differs from a commoner one only by case or a final period, and that one."""
    alike = defaultdict(list)
    for i, level in enumerate(levels):
        alike[level.casefold().rstrip(".")].append(i)
    for key, group in alike.items():
        rare, *others = sorted(group, key=counts.__getitem__)
        # In short codes, such as letters or genotypes, case has meaning.
        if others and (len(key) > 2 or (counts[rare] == 1 and counts[others[-1]] >= 10)):
            return rare, others[-1]
    return None
