"""A package's universal rules, in chunks that each fit into the output of one hook."""

from collections.abc import Iterator, Sequence

from skillkit_runtime.package import ROOT

_LONGEST_ROOT = 200
_HEADING = "Standing rules, part {} of {}:\n\n"


def chunks(texts: Sequence[str], limit: int) -> list[str]:
    """With a limit of 0, one chunk. A text is split only if it fits no chunk whole."""
    if not limit:
        return ["\n\n".join(texts)] if texts else []
    room = limit - len(_HEADING) - 10
    bodies: list[str] = []
    for part in (part for text in texts for part in _split(text, room)):
        if bodies and _size(f"{bodies[-1]}\n\n{part}") <= room:
            bodies[-1] += f"\n\n{part}"
        else:
            bodies.append(part)
    if len(bodies) == 1:
        return bodies
    # Hooks run side by side, so the chunks may arrive in any order.
    return [_HEADING.format(number, len(bodies)) + body for number, body in enumerate(bodies, 1)]


def _split(text: str, room: int) -> Iterator[str]:
    while _size(text) > room:
        end = room
        while _size(text[:end]) > room:
            end = end * 9 // 10
        breaks = (text.rfind(separator, end // 2, end) for separator in ("\n\n", "\n", " "))
        end = next((at for at in breaks if at > 0), end)
        yield text[:end]
        text = text[end:].lstrip("\n")
    yield text


def _size(text: str) -> int:
    """In bytes, which is never less than whatever a harness counts."""
    return len(text.encode()) + text.count(ROOT) * _LONGEST_ROOT
