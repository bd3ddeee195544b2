"""The instruction file that Codex reads, and where the universal rules go."""

from collections.abc import Iterator

from skillkit import Artifact, Entry, Note, Request, UserFiles

_MEBIBYTE = 1 << 20


def files_read(files: UserFiles) -> list[str]:
    fallbacks = files.value(".codex/config.toml", "project_doc_fallback_filenames")
    names = ["AGENTS.override.md", "AGENTS.md", *(map(str, fallbacks) if isinstance(fallbacks, list) else ())]
    return [name for name in names if files.has(name)][:1]


def render(request: Request) -> Iterator[Artifact | Note]:
    config, override = f"{request.folder}/config.toml", f"{request.folder}/AGENTS.override.md"
    if request.target == "user":
        yield from request.instructions(
            override if request.files.has(override) else f"{request.folder}/AGENTS.md"
        )
        return
    text, shared = request.always_on_text(at="AGENTS.md"), request.shared_instructions
    if text and not shared:
        yield Entry(
            config, ("developer_instructions",), text, carries=[rule.id for rule in request.unscoped_rules]
        )
    elif text and shared:
        yield from request.instructions()
        # By default Codex drops all past 32 KiB, unannounced. Whole steps keep the entry from churning.
        size = len((request.files.text(shared) + text).encode()) + 100
        yield Entry(config, ("project_doc_max_bytes",), (size // _MEBIBYTE + 1) * _MEBIBYTE, default=True)
        cap = request.files.value(config, "project_doc_max_bytes")
        if isinstance(cap, int) and cap < size:
            yield Note(f"project_doc_max_bytes in {config} cuts {shared}; raise it to {size:,} or remove it")
