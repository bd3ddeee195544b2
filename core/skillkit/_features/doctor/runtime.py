"""Whether the runtime works on this machine. It fails open, so nothing else would tell."""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from skillkit._base.paths import MANAGED, STATE
from skillkit._base.text import map_text
from skillkit._features.doctor.subject import Subject
from skillkit._model.artifacts import Artifact, Entry, File
from skillkit._model.checkup import Finding
from skillkit_runtime import failures, processes
from skillkit_runtime.hook import OLDEST_PYTHON, SELF_TEST_VARIABLE

_RECENT_SECONDS = 7 * 24 * 3600
_TIMEOUT_SECONDS = 30
_PAYLOAD = {"self_test": "\N{CHECK MARK}"}
_CALL = re.compile(rf'-I -S "\$d/{re.escape(MANAGED)}/')


def findings(subject: Subject) -> Iterator[Finding]:
    root = subject.project.root
    yield from _server_python(subject)
    if (root / MANAGED / "hook.py").exists():
        yield from _unwritable(root / STATE)
        yield from list(_python()) or _hook_lines(subject)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    for state in dict.fromkeys([root / STATE, Path.home().resolve() / STATE, cache / "skillkit/state"]):
        yield from _logged_failures(state)


def _python() -> Iterator[Finding]:
    """The one that a hook line would choose."""
    names = ("py", "python", "python3") if sys.platform == "win32" else ("python3",)
    name = next(filter(shutil.which, names), None)
    remedy = f"Put Python 3.9 or later on the PATH as `{name or names[0]}`."
    if not name:
        yield Finding(
            f"`{names[0]}` is missing, so scoped rules, hints and guards are skipped", remedy, "error"
        )
    elif not _is_recent_python(name):
        yield Finding(f"`{name}` is too old or broken, so the runtime cannot start", remedy, "error")


def _server_python(subject: Subject) -> Iterator[Finding]:
    """A harness starts a server without a shell, so there is only one name to try."""
    if not (subject.project.root / MANAGED / "servers").exists():
        return
    command = subject.context.config.server_python
    # The project names this program, so any other than Python is only looked for, and not run.
    is_python = command in (("python3",), ("python",), ("py",))
    if not shutil.which(command[0]) or (is_python and not _is_recent_python(command[0])):
        yield Finding(
            f"`{command[0]}` is missing or too old, so the MCP servers that use the launcher cannot start",
            "Put it on the PATH, or set `server_python` in skillkit.toml to a command that you all have.",
            "error",
        )


def _is_recent_python(name: str) -> bool:
    check = [name, "-I", "-S", "-c", f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"]
    return not processes.run(check, timeout=_TIMEOUT_SECONDS).exit_code


def _unwritable(state: Path) -> Iterator[Finding]:
    try:
        with tempfile.TemporaryFile(
            dir=state if os.path.lexists(state) else state.parent, buffering=0
        ) as file:
            file.write(b"room")
    except OSError as error:
        effect = "rules may come again and again, gates do not run and failures are not logged"
        yield Finding(
            f"{STATE} cannot be written ({error.strerror}), so {effect}", "Make it a writable folder."
        )


def _logged_failures(state: Path) -> Iterator[Finding]:
    remedy = f"Mend the cause, then delete {state / failures.FILE_NAME}."
    for failure in failures.read(str(state)):
        if time.time() - failure["time"] < _RECENT_SECONDS:
            when = time.strftime("%Y-%m-%d %H:%M", time.localtime(failure["time"]))
            yield Finding(
                f"the runtime failed in {failure['source']} on {when}: {failure['message']}", remedy
            )


def _hook_lines(subject: Subject) -> Iterator[Finding]:
    """Run each line as a harness would, but as a self-test, which starts no gate and no hook."""
    if not (subject.plan and _is_engine_ours(subject)):
        return
    chosen = {plugin.name for plugin in subject.plugins}
    runs = dict.fromkeys(
        (harness, shell, line)
        for harness, artifact in subject.plan.rendered.artifacts
        if harness in chosen
        for line in _lines_in(artifact)
        for shell in _shells_for(line)
    )
    with ThreadPoolExecutor() as pool:
        causes = pool.map(lambda run: _failure(run[1], run[2], subject.project.root), runs)
    failed = {
        (harness, shell[0]): cause for (harness, shell, _), cause in zip(runs, causes, strict=True) if cause
    }
    for (harness, shell_name), cause in failed.items():
        remedy = "Its guards, gates and hooks are off until that is mended."
        yield Finding(f"a hook line of {harness} fails in {shell_name}: {cause}", remedy, "error")


def _is_engine_ours(subject: Subject) -> bool:
    """A changed engine is a project's own code, which is not to be run. It is reported as drift."""
    assert subject.plan
    tree, recorded = subject.project.tree, subject.project.lock.files
    if any(change.path.startswith(MANAGED) for change in subject.plan.changes):
        return False
    importable = (path for path in tree.files_in(MANAGED) if path.endswith((".py", ".pyc", ".pyd", ".so")))
    return all(path in recorded or path.startswith(f"{MANAGED}/sources/") for path in importable)


def _lines_in(artifact: Artifact) -> list[str]:
    texts: list[str] = []

    def collect(text: str) -> str:
        texts.append(text)
        return text

    if isinstance(artifact, Entry):
        map_text(artifact.value, collect)
    elif isinstance(artifact, File) and artifact.path.endswith(".json") and b"-I -S" in artifact.data:
        map_text(json.loads(artifact.data), collect)
    return [text for text in texts if _CALL.search(text)]


def _shells_for(line: str) -> list[tuple[str, ...]]:
    """Those on this machine to which a harness may hand the line."""
    if sys.platform == "win32":
        is_for_bash_only = line.startswith("export ")
        present = [] if is_for_bash_only else filter(shutil.which, ("pwsh", "powershell"))
        return [(name, "-NoProfile", "-NonInteractive", "-Command") for name in present]
    if "/bin/sh" not in line:  # It is for Windows alone.
        return []
    own = os.environ.get("SHELL", "")
    is_known = Path(own).name in ("bash", "zsh", "fish") and os.path.exists(own)
    return [("/bin/sh", "-c"), (own, "-c")] if is_known else [("/bin/sh", "-c")]


def _failure(shell: tuple[str, ...], line: str, project: Path) -> str:
    root_variables = dict.fromkeys(re.findall(r"\$env:(\w+)", line), str(project))
    env = {**os.environ, **root_variables, SELF_TEST_VARIABLE: "1"}
    payload = json.dumps(_PAYLOAD, ensure_ascii=False).encode()
    done = processes.run([*shell, line], cwd=project, env=env, stdin=payload, timeout=_TIMEOUT_SECONDS)
    if done.exit_code:
        return done.failure()
    if done.stdout.strip() != json.dumps(_PAYLOAD):
        return done.stderr.strip().rpartition("\n")[2] or "the runtime did not answer"
    return ""
