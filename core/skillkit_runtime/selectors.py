"""Selectors: `[SOURCE:][KIND/]NAME`, in any letter case, with `*`, `?` and `[...]` in the kind and the name.

It is the one grammar for `exclude`, `rename` and lint's `ignore_in`. Native packages apply it at run time.
"""

from __future__ import annotations

from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MARKDOWN_IDS = ("skill/", "rule/", "agent/", "command/")


def matching(selector: str, ids: Iterable[str], source_names: Iterable[str] = ()) -> list[str]:
    """The ids that `selector` takes from one source. `source_names` are the ways to write that source."""
    source, _, rest = selector.lower().rpartition(":")
    kind, _, name = (part.strip() for part in rest.rpartition("/"))
    if source.strip() not in ("", *map(str.lower, source_names)):
        return []
    found = []
    for id in ids:
        its_kind, _, its_name = id.lower().partition("/")
        is_kind = kind in ("", f"{its_kind}s") or fnmatchcase(its_kind, kind)
        if is_kind and fnmatchcase(its_name, name):
            found.append(id)
    # Whoever excludes the skill `docs` by its bare name does not mean to lose a server or a guard too.
    named = [id for id in found if not kind and id.startswith(_MARKDOWN_IDS) and id.endswith(f"/{name}")]
    return named or found
