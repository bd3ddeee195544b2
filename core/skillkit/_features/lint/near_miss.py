"""Finds the word that was meant, where a typing slip has changed it."""

from collections.abc import Iterable


def near_miss(word: str, known: Iterable[str]) -> str:
    """The known word that differs by one letter, or by two that are swapped. Else nothing."""
    return next((name for name in known if _is_one_slip(word.lower(), name.lower())), "")


def _is_one_slip(typed: str, right: str) -> bool:
    if typed == right or abs(len(typed) - len(right)) > 1:
        return False
    while typed and right and typed[0] == right[0]:
        typed, right = typed[1:], right[1:]
    extra_letter = typed[1:] == right
    swapped = typed[1:2] + typed[:1] + typed[2:] == right
    missing_letter = typed == right[1:]
    wrong_letter = typed[1:] == right[1:]
    return extra_letter or swapped or missing_letter or wrong_letter
