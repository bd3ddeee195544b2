"""From a text to its terms: the forms in which its words are compared."""

from __future__ import annotations

import re
from functools import lru_cache

from skillkit_runtime.ranking.stems import stem

_LONGEST_WORD = 40
_FOREIGN_STEM = 6
"""Outside English, the start of a word stands in for its stem."""
_FUNCTION_WORDS = """
    a about above after again all already also always am an and another any anything are aren as at be because
    been before being below between both but by can cannot could couldn did didn do does doesn doing don done
    down during each either else etc even ever every everything few for from further get gets getting got had
    has have haven having he her here him his how however i if in instead into is isn it its itself just let
    like ll many may maybe me might mine more most much must my myself need needs no nor not nothing now of
    off on once one only onto or other our ours out over own per please quite rather re really same shall she
    should shouldn so some something still such than that the their them then there these they thing things
    this those though through to too under until up upon us ve very via want wants was wasn we well were what
    when where whether which while who whom whose why will with within without won would yes yet you your
"""
_MEANINGLESS = frozenset(_FUNCTION_WORDS.split())
_ARTICLES = ("a", "an", "the", "my", "our", "your")
_SMALL_TALK = """
    afternoon ahead awesome bye cheers continue cool day evening excellent fine go good goodbye great hello
    hey hi hmm job later look looks lot love lunch morning nice night ok okay perfect proceed right see sorry
    sounds stop sure thank thanks today tomorrow wait weekend welcome work worked works yeah yep
"""
# By code point: Thai and Lao, Myanmar, Khmer, kana, Han, Hangul, and more Han.
_UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xAC00, 0xD7AF),
    (0x20000, 0x323AF),
)
_WORD = re.compile(r"[A-Za-z0-9]+(?:(?<=[A-Za-z])(?:\+\+|#)(?![A-Za-z0-9]))?")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_EXPANDED_SKILL = r"(?s)<(skill[\w-]*) name=.*?</\1>"
_READ_CHARACTERS = 20_000


def typed_part(prompt: str) -> str:
    """The start of a prompt, without the text of a skill that the harness has put into it."""
    if "<skill" in prompt:
        prompt = re.sub(_EXPANDED_SKILL, " ", prompt[: _READ_CHARACTERS * 10])
    return prompt[:_READ_CHARACTERS]


def is_small_talk(prompt: str) -> bool:
    """Whether it has no words but those of a greeting, of thanks or of assent."""
    words = {word for word in _WORD.findall(prompt[:_READ_CHARACTERS].lower()) if _has_meaning(word)}
    return prompt.replace("\u2019", "").isascii() and words.issubset(_SMALL_TALK.split())


def terms(text: str) -> list[str]:
    return [term for term, _ in spelled_terms(text)]


def spelled_terms(text: str) -> list[tuple[str, str]]:
    """Each term in order, with the word that it came from. `parseURL` counts whole, and as its two parts."""
    return [pair for word in _words(text) for pair in _terms_of(word)]


def whole_terms(text: str) -> list[str]:
    """For matching a phrase: one term for each word, however common, but for articles."""
    words = (word.casefold() for word in _words(text))
    return [stem(word) for word in words if word not in _ARTICLES]


def is_unspaced(character: str) -> bool:
    """Whether its script puts no spaces between words, or joins endings to them as Korean does."""
    return character >= "\u0e00" and any(first <= ord(character) <= last for first, last in _UNSPACED)


def _words(text: str) -> list[str]:
    return _WORD.findall(text) if text.isascii() else _words_of_any_script(text)


@lru_cache(100_000)
def _terms_of(word: str) -> list[tuple[str, str]]:
    if is_unspaced(word[0]):
        pairs = [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        return [(pair, pair) for pair in pairs if not _is_hiragana(pair)]
    if len(word) > _LONGEST_WORD:
        return []
    if not word.isascii():
        return [(word.casefold()[:_FOREIGN_STEM], word)] if len(word) > 2 else []
    parts = [] if word.islower() and word.isalpha() else _PART.findall(word)
    spellings = [word, *parts] if len(parts) > 1 else [word]
    return [(stem(part.lower()), part) for part in spellings if _has_meaning(part.lower())]


def _has_meaning(word: str) -> bool:
    return len(word) > 1 and word not in _MEANINGLESS


def _is_hiragana(text: str) -> bool:
    """Japanese writes its particles and endings in these."""
    return all("\u3040" <= character <= "\u309f" for character in text)


def _words_of_any_script(text: str) -> list[str]:
    import unicodedata

    replacements = {}
    text = unicodedata.normalize("NFKC", text)
    for character in set(text):
        if character.isascii():
            continue
        base = unicodedata.normalize("NFD", character)[0]
        if unicodedata.category(character)[0] not in "LMN" or "\ufe00" <= character <= "\ufe0f":
            replacements[ord(character)] = " "
        elif base.isascii():  # People leave accents out.
            replacements[ord(character)] = base
    words: list[str] = []
    for chunk in text.translate(replacements).split():
        words += _WORD.findall(chunk) if chunk.isascii() else _split_by_script(chunk)
    return words


def _split_by_script(chunk: str) -> list[str]:
    spaced, was_unspaced = "", False
    for character in chunk:
        if is_unspaced(character) != was_unspaced:
            spaced, was_unspaced = f"{spaced} ", not was_unspaced
        spaced += " " if character.isascii() and not character.isalnum() else character
    return spaced.split()
