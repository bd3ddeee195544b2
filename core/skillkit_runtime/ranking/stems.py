"""English stems, by the algorithm that M. F. Porter published in 1980."""

from __future__ import annotations


def _table(text: str) -> dict[str, str]:
    pairs = (entry.partition(":") for entry in text.split())
    return {ending: replacement for ending, _, replacement in pairs}


# In each table, an ending comes before any shorter one that it ends in.
_PLURALS = _table("sses:ss ies:i ss:ss s:")
_DOUBLE_SUFFIXES = _table("""
    ational:ate tional:tion enci:ence anci:ance izer:ize bli:ble alli:al entli:ent eli:e ousli:ous
    ization:ize ation:ate ator:ate alism:al iveness:ive fulness:ful ousness:ous aliti:al iviti:ive
    biliti:ble logi:log
""")
_LIGHT_SUFFIXES = _table("icate:ic ative: alize:al iciti:ic ical:ic ful: ness:")
_LAST_SUFFIXES = _table("""
    al: ance: ence: er: ic: able: ible: ant: ement: ment: ent: sion:s tion:t ou: ism: ate: iti: ous: ive: ize:
""")
_BRITISH = _table("isation:ization ising:izing ised:ized ise:ize yse:yze ysed:yzed ysing:yzing iour:ior")


def stem(word: str) -> str:
    """`word` is in lower case. Forms of one word get one stem, which need not be a word itself."""
    if len(word) <= 3:
        return "id" if word == "ids" else word  # Most others that end so are acronyms, such as `dns`.
    word = _replace(word, _PLURALS, least_syllables=0)
    word = _replace(word, _BRITISH, least_syllables=2)
    word = _without_tense(word)
    if word.endswith("y") and "v" in _shape(word[:-1]):
        word = f"{word[:-1]}i"
    word = _replace(word, _DOUBLE_SUFFIXES, least_syllables=1)
    word = _replace(word, _LIGHT_SUFFIXES, least_syllables=1)
    word = _replace(word, _LAST_SUFFIXES, least_syllables=2)
    if word.endswith("e") and _syllables(word[:-1]) > 0 and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _syllables(word) > 1 else word


def _replace(word: str, table: dict[str, str], least_syllables: int) -> str:
    for ending, replacement in table.items():
        if word.endswith(ending):
            start = word[: -len(ending)]
            return start + replacement if _syllables(start) >= least_syllables else word
    return word


def _without_tense(word: str) -> str:
    if word.endswith("eed"):
        return word[:-1] if _syllables(word[:-3]) else word
    start = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if start == word or "v" not in _shape(start):
        return word
    if start.endswith(("at", "bl", "iz")) or _is_short(start):
        return f"{start}e"
    is_doubled = len(start) > 3 and start[-1] == start[-2] and start[-1] not in "aeioulsz"
    return start[:-1] if is_doubled else start


def _shape(word: str) -> str:
    """A `v` for each vowel and a `c` for each consonant."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _syllables(word: str) -> int:
    return _shape(word).count("vc")


def _is_short(word: str) -> bool:
    """Such as `fil` or `hop`, whose final `e` tells one word from another."""
    return _syllables(word) == 1 and _shape(word).endswith("cvc") and word[-1] not in "wxy"
