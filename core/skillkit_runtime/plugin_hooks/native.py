"""A hook in the harness that it was written for. Its payload, output and exit code pass through."""

from __future__ import annotations

import os
import sys

from skillkit_runtime import MAINTAINER_VARIABLE, Json
from skillkit_runtime.call import Call, load_dialect
from skillkit_runtime.events import Event, read_payload
from skillkit_runtime.plugin_hooks.names import Names
from skillkit_runtime.plugin_hooks.running import run_hook


def main(managed: str, state: str, id: str, harness: str) -> int:
    payload = read_payload()
    is_foreign = getattr(load_dialect(managed, harness), "is_foreign", None)
    if MAINTAINER_VARIABLE in os.environ or (is_foreign and is_foreign(payload)):
        return 0
    call = Call(Event("native", cwd=payload.get("cwd")), harness, managed, state)
    if call.index["scope"] == "package":
        from skillkit_runtime.package import PackageStatus

        if "guards" in PackageStatus(call).yielded:
            return 0
    for hook in call.index["plugin_hooks"]:
        if f"hook/{hook['id']}" == id:
            return _pass_through(call, hook, payload)
    return 0


def _pass_through(call: Call, hook: Json, payload: Json) -> int:
    done = run_hook(call, hook, Names(call).as_published(payload), is_native=True)
    sys.stdout.buffer.write(done.stdout.encode())
    sys.stderr.buffer.write(done.stderr.encode())
    return done.exit_code
