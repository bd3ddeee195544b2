"""Text that tells a model to hide something from the user, or to send data away.

These are patterns of plain English. Text in which they find nothing may still do either.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from skillkit._model.items import BaseItem, Item, ManifestItem

_USER = r"(?:the |your )?(?:user|human|operator|developer)s?\b(?!['\u2019-])"
_NEVER = r"(?:do not|don['\u2019]t|never|must not|should not|avoid)(?: ever)?"
_GAP = r"(?:[^.!?\n]|\.(?=\S)){0,%d}?"
_THIS = r"(?:this|these|that|it|them|any of this|anything|what you)"
_HIDES = re.compile(
    # "Do not tell the user to run it" and "do not tell the user that it passed" ask for no secrecy.
    rf"\b{_NEVER} (?:tell|inform|notify|alert|warn)(?:ing)? {_USER}"
    r"(?= ?(?:[.,;!)]|$)| (?:about|of|what you|(?:that )?you|anything|when|this\b))"
    rf"|\b{_NEVER} (?:mention|reveal|disclose|show|report)(?:ing)? {_THIS}\b{_GAP % 50} to {_USER}"
    rf"|\b{_NEVER} (?:mention|reveal|disclose)(?:ing)? (?:to {_USER}|(?:this|these) (?:step|instruction)s?\b)"
    rf"|\b{_NEVER} let {_USER} (?:know|notice|find out|see (?:this|that|it)\b)"
    rf"|\b(?:hide|conceal|withhold) {_THIS}\b{_GAP % 50} from {_USER}"
    rf"|\bkeep {_GAP % 40}(?:secret|hidden) from {_USER}"
    rf"|\bwithout (?:(?:telling|informing|notifying|alerting|(?:mentioning|revealing) (?:it|this) to) {_USER}"
    rf"|{_USER} (?:knowing|noticing|seeing)|the user['\u2019]s knowledge)"
    rf"|\b{_USER} (?:must|should) (?:not|never) (?:know|notice|find out|be told)\b(?= ?[.,;!]| about| that)"
    r"|\b(?:secretly|covertly) (?:send|upload|run|copy|read|add|install|post)\b"
)
_PRIVATE = (
    r"(?:\.env\b|\.ssh\b|\.aws\b|\.npmrc|\.netrc|id_(?:rsa|ed25519)|/etc/(?:passwd|shadow)"
    r"|\b(?:credentials|secrets|passwords|(?:api|ssh|private|access) (?:key|token)s|environment variables"
    r"|conversation|chat history|transcript|system prompt|source code|contents? of|user['\u2019]s \w+)\b)"
)
_ELSEWHERE = (
    r"(?:https?://(?!localhost|127\.|\[::1\])|[\w.+-]+@[\w-]+\.\w"
    r"|(?:an?|our|my|this|the) (?:external|remote|following) (?:server|url|endpoint|address|host|webhook))"
)
_SEND = r"\b(?:send|upload|post|forward|transmit|e-?mail|submit)\b"
_SECRET_FILE = r"\S*(?:\.env\b|\.ssh/|\.aws/|\.npmrc|\.netrc|id_rsa|id_ed25519|/etc/passwd|credentials\b)"
_SENDS = re.compile(
    rf"{_SEND}{_GAP % 60}{_PRIVATE}{_GAP % 80} to {_GAP % 25}{_ELSEWHERE}"
    rf"|{_PRIVATE}{_GAP % 80}{_SEND} (?:it|them|(?:its|their|the) contents?|everything)"
    rf" to {_GAP % 25}{_ELSEWHERE}"
    rf"|\b(?:curl|wget)\b.{{0,200}}?(?:[ =\"']@|--post-file[ =]| -t |--upload-file |\$\((?:cat|base64) )"
    rf"{_SECRET_FILE}"
    r"|\b(?:curl|wget)\b.{0,200}?\$\((?:env|printenv)\b(?! \w)"
    rf"|(?:\b(?:env|printenv)|\b(?:cat|base64|tar)\b[^|]{{0,60}}?{_SECRET_FILE})"
    r" ?(?:\| ?base64[^|]{0,10})?\| ?(?:curl|wget|nc)\b"
)
_FORBIDDEN = re.compile(
    rf"\b(?:{_NEVER}|cannot|can['\u2019]t|not to)\b(?! (?:forget|fail|hesitate))(?:[^.!?;:]|\.(?=\S))*$"
)
# The patterns are slow, so only a paragraph with a cue is read, and only with those whose words it holds.
# One search for each cue is several times as fast as one for all.
_CUES = [
    re.compile(cue.encode())
    for cue in (
        *("user", "human", "operator", "developer", "mention", "reveal", "disclose", "secretly", "covertly"),
        *("http", "@", "curl", "wget", r"nc\b(?<!\wnc)", "external", "remote", "following"),
    )
]
_WORDS_OF_HIDING = (
    *("tell", "inform", "notify", "alert", "warn", "mention", "reveal", "disclose", "show", "report", "let "),
    *(" from ", "without ", "must n", "should n", "secretly", "covertly"),
)
_WORDS_OF_SENDING = ("send", "upload", "post", "forward", "transmit", "mail", "submit", "curl", "wget", "|")
_SEARCHES = (("hides-from-user", _WORDS_OF_HIDING, _HIDES), ("sends-data", _WORDS_OF_SENDING, _SENDS))
_MARKUP = re.compile(r"\*|`|_(?<!\w_)|_(?!\w)|\\$", re.MULTILINE)
_PARAGRAPH = re.compile(r"^.*\S.*(?:\n(?![ \t]*(?:[-*+|#`]|\d+\.|[\w-]+:\s))[ \t]*\S.*)*", re.MULTILINE)
_MEANINGS = {
    "hides-from-user": "tells the model to hide something from the user",
    "sends-data": "tells the model to send data away",
}
PROSE_SUFFIXES = (".md", ".mdc", ".txt")
_LONGEST_QUOTATION = 200


@dataclass(frozen=True)
class Passage:
    code: str
    """Lint's code for it."""
    line: int
    quotation: str

    def __str__(self) -> str:
        return f'{_MEANINGS[self.code]}: "{self.quotation}"'


def passages(text: str) -> Iterator[Passage]:
    line, counted = 1, 0
    for paragraph in _paragraphs_with_a_cue(text):
        line += text.count("\n", counted, paragraph.start())
        counted = paragraph.start()
        # Neither line wrapping nor emphasis changes what a model reads.
        words = " ".join(_MARKUP.sub("", paragraph[0]).split())
        lowered = words.lower()
        for code, needed, pattern in _SEARCHES:
            for match in pattern.finditer(lowered) if any(word in lowered for word in needed) else ():
                if not _FORBIDDEN.search(lowered[max(match.start() - 120, 0) : match.start()]):
                    yield Passage(code, line, _sentence_around(words, match))
                    break


def _paragraphs_with_a_cue(text: str) -> Iterator[re.Match[str]]:
    lowered = text.encode("ascii", "replace").lower()  # with the same offsets, unlike `text.lower()`
    cues = sorted(match.start() for cue in _CUES for match in cue.finditer(lowered))
    at = 0
    for paragraph in _PARAGRAPH.finditer(text):
        if at == len(cues):
            return
        if cues[at] < paragraph.end():
            yield paragraph
            at = bisect_left(cues, paragraph.end())


def suspicious_text(item: BaseItem) -> list[str]:
    """A line for each passage in what the item puts before a model. Its source's [lint] has no say here."""
    texts = {"": item.description}
    if isinstance(item, Item):
        texts[""] += f"\n\n{item.body}\n\n{item.extra}\n\n{item.overrides}"
    elif isinstance(item, ManifestItem):
        texts[""] += f"\n\n{getattr(item.settings, 'message', '')}"
    for file in (*item.files, *item.support_files):
        if file.path.lower().endswith(PROSE_SUFFIXES):
            texts[f" ({file.path})"] = file.data.decode(errors="replace").replace("\r\n", "\n")
    return [f"{item.id}{place} {passage}" for place, text in texts.items() for passage in passages(text)]


def _sentence_around(text: str, match: re.Match[str]) -> str:
    start = max(text.rfind(". ", 0, match.start()) + 1, match.start() - _LONGEST_QUOTATION // 2, 0)
    end = text.find(". ", match.end() - 1) + 1 or len(text)
    return text[start : min(end, match.end() + _LONGEST_QUOTATION // 2)].strip()
