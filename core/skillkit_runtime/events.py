"""The input and output of the engine. A dialect translates between these and its harness's JSON."""

from __future__ import annotations

import json
import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any


class Event:
    """Something that happened in a harness. Paths are absolute, or relative to `cwd`."""

    kind = ""
    """start, prompt, before_tool, after_tool, stop or compact.

    A package or a plugin's hooks may also need subagent, subagent_stop, failed_tool and end.
    """
    session = ""
    subagent = ""
    """Tells a subagent's conversation from its parent's, where they share `session`."""
    preloads_of = ""
    """The agent whose `skills` the harness has put into this conversation."""
    cwd = ""
    prompt = ""
    has_prompt_context = True
    """Whether the harness passes context on at a prompt. If not, routed rules wait for a tool's result."""
    model = ""
    """At a stop: the session's model, as the harness's command line would name it."""
    tool = ""
    """The harness's own name for the tool."""
    command = ""
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    removes: Sequence[str] = ()
    skills: Sequence[str] = ()
    """Skills that are now in the conversation."""
    failed = False
    exit_code: int | None = None
    """Of a shell command that has ended, if the harness tells."""
    rules = "deliver"
    """`deliver`; `native` if the harness delivers them on this call; `never` if it always does.

    The engine delivers living rules whatever this says.
    """
    limit = 0
    """The most characters of context that the harness passes on whole; 0 for no limit."""
    parts: Sequence[str] = ("guidance", "guards")
    """Guidance is rules and hints. Guards are guards, patterns, gates and hooks."""

    resumed = False
    """At a start: an earlier conversation is resumed, and still has the context that it got."""
    launch: str | None = None
    """The only project whose settings the harness has loaded. Empty for none, and None for any project."""
    follows_selection = False
    """A package exposes only what the project's skillkit.toml selects."""

    shell_setup = ""
    """At a start: a file that the harness sources before each command, for hiding secrets in the shell."""

    # Only a plugin's hooks and secrets need the rest.
    standard_tool = ""
    """The tool's name in the protocol of `nested`, such as `Write`, if that is not `tool`."""
    arguments: dict[str, Any] | None = None
    """The tool's input, with the keys that it has in that protocol."""
    patch = ""
    call_id = ""
    output = ""
    """What the tool returned or, at a stop, what the agent said last."""
    agent = ""
    """The name of the agent that `subagent` is a run of."""
    source = ""
    """At a start: startup, resume, clear or compact. At a compaction: manual or auto."""
    sent_back = False
    """At a stop: a hook has sent the agent back to work since the user's last prompt."""
    transcript = ""
    """The file in which the harness keeps the conversation."""
    messages: Sequence[dict[str, Any]] = ()
    """At a stop, in place of `transcript`: each message's `role`, and its `content` as a list of blocks."""

    def __init__(self, kind: str, **fields: object) -> None:
        self.kind = kind
        vars(self).update((name, value) for name, value in fields.items() if value is not None)

    def loads(self, project: str) -> bool:
        """Whether the hooks and extensions that are installed in `project` run in this session."""
        return self.launch is None or (self.launch != "" and os.path.samefile(self.launch, project))

    def needs_rules(self) -> bool:
        """Whether the engine must deliver scoped rules. Called only when one is due, so it may be slow."""
        return self.rules == "deliver"

    def exit_codes_in(self, transcript: str) -> dict[str, int]:
        """By `call_id`, for a harness that has them only in its transcript. Called at a stop."""
        return {}

    def drop_attached_rules(self, root: str, paths: list[str], ours: set[str]) -> bool:
        """Have the harness attach nothing to this read, if only the rules in `ours` could come."""
        return False

    def add_arguments(self, given: object, tools: Mapping[str, tuple[str, Mapping[str, str]]]) -> None:
        """Take a tool's input. `tools` has, by native name, the standard name and the keys that differ."""
        self.standard_tool, keys = tools.get(self.tool, ("", {}))
        if isinstance(given, dict):
            self.arguments = {keys.get(key, key): value for key, value in given.items()}

    def add_patch(self, patch: str) -> None:
        """Take the paths from the text of an `apply_patch` call."""
        self.patch = patch
        writes, removes = list(self.writes), list(self.removes)
        header = r"(?m)^ *\*\*\* (Add File|Update File|Delete File|Move to): (.+)"
        for verb, path in re.findall(header, patch):
            if verb == "Move to" and writes:
                removes.append(writes.pop())
            if verb == "Delete File":
                removes.append(path.strip())
            else:
                writes.append(path.strip())
        self.writes, self.removes = writes, removes


class Outcome:
    """`context` is added to the conversation. `deny` refuses a tool call, or sends the agent back to work.

    Only a plugin's hooks deny a prompt, or give the other fields. A dialect may ignore those.
    """

    def __init__(self, context: str = "", deny: str = "", *, notice: str = "", command: str = "") -> None:
        self.context = context
        self.deny = deny
        self.notice = notice
        """For the user, and not for the model."""
        self.command = command
        """To run in place of the shell command that the model gave."""
        self.permission = ""
        """`ask` if the user may overrule `deny`, or `allow` if the harness need not ask them."""

    def add(self, other: Outcome) -> None:
        """Merge in another's answer. A denial outranks a question, and that outranks a permission."""
        refusals = [outcome for outcome in (self, other) if outcome.deny]
        if refusals:
            self.permission = "ask" if all(outcome.permission == "ask" for outcome in refusals) else ""
        else:
            self.permission = self.permission or other.permission
        self.context = _joined(self.context, other.context)
        self.deny = _joined(self.deny, other.deny)
        self.notice = _joined(self.notice, other.notice)
        self.command = other.command or self.command


def read_payload() -> dict[str, Any]:
    """The harness's JSON, from standard input. PowerShell may put byte order marks in front."""
    payload: dict[str, Any] = json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").lstrip("\ufeff"))
    return payload


def _joined(first: str, second: str) -> str:
    return f"{first}\n\n{second}" if first and second else first or second
