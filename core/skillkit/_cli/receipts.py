"""Telling a receipt all that a plan depended on."""

import inspect
import os
import sys
from collections.abc import Iterator

import skillkit_runtime
from skillkit._base.paths import CONFIG, LOCK, STATE
from skillkit._cli import summary
from skillkit._cli.common import Invocation
from skillkit._project.plan import Plan


def keep_receipt(call: Invocation, plan: Plan, *, is_clean: bool) -> None:
    if not call.receipt or call.plugins.broken:
        return
    tree = plan._disk.tree
    between = (folder for folder in (call.cwd, *call.cwd.parents) if folder.is_relative_to(tree.root))
    consulted = {
        *plan._consulted,
        *tree.consulted(),
        *(str(folder / sign) for folder in between for sign in (CONFIG, LOCK, ".git")),
        *(tree.full(path) for path in (plan._disk.journal, f"{STATE}/stage")),
        *(path for code in (skillkit_runtime, *(p.module for p in call.plugins)) for path in _files_of(code)),
    }
    call.receipt.keep(str(tree.root), consulted, summary.up_to_date(plan) if is_clean else None)


def _files_of(code: object) -> Iterator[str]:
    """The files of the whole package that holds `code`, which an editable install lets change."""
    module = inspect.getmodule(code)
    package = sys.modules[module.__name__.partition(".")[0]] if module else None
    yield from map(os.path.realpath, filter(None, [getattr(package, "__file__", None)]))
    for root in getattr(package, "__path__", ()):
        for folder, folders, files in os.walk(os.path.realpath(root)):
            folders[:] = [name for name in folders if name != "__pycache__"]
            yield from (os.path.join(folder, name) for name in ("", *files))
