"""Code and themes that one harness loads by itself. Nothing else can run them, so they are only reported."""

import re
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.text import decode_text
from skillkit._formats.parsing import parse_json
from skillkit._read.folder import Folder

_IS_CODE = "it is code for one harness's own extension system"
_IS_THEME = "it is a theme for one harness"
_CODE = re.compile(
    r"(?:^|/)\.[a-z]+/(?:plugins?|extensions|tools?)/.*\.[cm]?[jt]sx?$|^extensions/.*\.[cm]?[jt]s$"
)
# Further down, a folder of this name may be a skill's own.
_IN_EXTENSIONS = re.compile(r"/extensions/.*\.[cm]?[jt]s$")
_THEME = re.compile(r"(?:^|/)\.(?:pi|opencode)/themes/[^/]+\.json$")


def name_extension_code(folder: Folder, generated: Collection[str]) -> None:
    found = {}
    for path in folder.all_files:
        if not path.name.endswith(("js", "ts", "jsx", "tsx", ".json")):
            continue
        relative = path.relative_to(folder.root).as_posix()
        if _CODE.search(relative) or (_IN_EXTENSIONS.search(relative) and str(path) not in folder.files_read):
            found[path] = _IS_CODE
        elif _THEME.search(relative):
            found[path] = _IS_THEME
        elif path.name == "package.json" and folder.exists(path):
            found |= _of_pi_package(folder, path)
    named = {entry.path for entry in folder.left_out}
    for path, reason in found.items():
        if str(path) not in generated and named.isdisjoint((path, *path.parents)):
            folder.leave_out(path, reason)


def _of_pi_package(folder: Folder, manifest: Path) -> dict[Path, str]:
    """Its manifest lists files, folders and globs. Without a list, the folder of that name counts."""
    data = None
    with suppress(Unreadable, OSError):  # Most such files have nothing to do with Pi.
        data = parse_json(decode_text(disk.read(manifest)))
    if not isinstance(data, dict) or not ("pi" in data or "pi-package" in str(data.get("keywords"))):
        return {}
    lists = data["pi"] if isinstance(data.get("pi"), dict) else {}
    found = {}
    for key, reason in (("extensions", _IS_CODE), ("themes", _IS_THEME)):
        entries = lists[key] if isinstance(lists.get(key), list) else [key]
        patterns = [str(entry).removeprefix("./").rstrip("/") for entry in entries]
        for path in folder.walk(manifest.parent):
            relative = path.relative_to(manifest.parent).as_posix()
            if any(fnmatchcase(relative, p) or fnmatchcase(relative, f"{p}/*") for p in patterns):
                found[path] = reason
    return found
