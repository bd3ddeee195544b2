"""Asking every chosen plugin for its artifacts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skillkit._base import windows_names
from skillkit._base.text import first_few
from skillkit._model.artifacts import RENAMED_COMMAND, UNEXPLAINED, Artifact, File, Note, id_in, renamed_note
from skillkit._model.harness import NextStep
from skillkit._render.context import RenderContext
from skillkit._render.coverage import Coverage, check_coverage
from skillkit._render.credentials import token_notes
from skillkit._render.instructions import STANDARD_FILE
from skillkit._render.on_demand import on_demand_files
from skillkit._render.output import HarnessOutput, render
from skillkit._render.permissions import permission_notes, satisfied_by_default, unknown_tool_notes
from skillkit._render.secrets import secrets_notes
from skillkit._render.server_fitting import fit_servers, unmatched_overrides
from skillkit._render.sharing import drop_second_copies


@dataclass
class Rendered:
    """Each value is paired with the name of the harness that gave it. The core's own have an empty name."""

    artifacts: list[tuple[str, Artifact]] = field(default_factory=list)
    notes: list[tuple[str, Note]] = field(default_factory=list)
    steps: list[tuple[str, NextStep]] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)

    def add(self, other: "Rendered") -> None:
        self.artifacts += other.artifacts
        self.notes += other.notes
        self.steps += other.steps
        self.coverage |= other.coverage


def gather(context: RenderContext) -> Rendered:
    notes = (
        *context.selection.notes,
        *_layout_notes(context),
        *context.living.notes(),
        *unmatched_overrides(context),
        *unknown_tool_notes(context),
        *token_notes(context),
    )
    rendered = Rendered(
        [
            ("", file)
            for file in (*context.plain_files.copies(), *_support_files(context), *on_demand_files(context))
        ],
        [("", note) for note in notes],
    )
    for name in context.config.own_copies:
        if name not in context.plugins:
            rendered.notes.append(("", Note(f"`own_copies` names '{name}', which is not a chosen harness")))
    outputs = {}
    for name, plugin in context.plugins.items():
        if context.target == "user" and not plugin.user_folder():
            rendered.notes.append((name, Note("has no user-level folder, so nothing is installed for it")))
        else:
            outputs[name] = render(context, name)
    drop_second_copies(context, outputs)
    for output in outputs.values():
        rendered.add(_completed(context, output))
    paths = {artifact.path for _, artifact in rendered.artifacts}
    if unusable := sorted(filter(windows_names.is_unusable, paths)):
        rendered.notes.append(("", Note(f"a teammate on Windows cannot check out {first_few(unusable)}")))
    return rendered


def _completed(context: RenderContext, output: HarnessOutput) -> Rendered:
    """A harness's output, with its next steps and all that the core has to say of it."""
    request, name = output.request, output.request.harness
    plugin = context.plugins[name]
    output.notes += (*context.plugin_hooks.notes(name), *secrets_notes(context, name))
    has_runtime = any(artifact.path == context.index_path for artifact in output.artifacts)
    output.notes += permission_notes(context, name, has_runtime=has_runtime)
    output.shared |= satisfied_by_default(context, name)
    _add_what_servers_need(context, output)
    coverage = check_coverage(context, output)
    packages = () if context.package else context.packed
    switches = [switch for package in packages for switch in plugin.yield_to_managed(request, package)]
    renames = [(old, new.removeprefix("command/")) for new, old in output.original_ids.items()]
    notes = [
        *output.notes,
        *(renamed_note(RENAMED_COMMAND, id, new_name) for id, new_name in renames),
        *(Note(UNEXPLAINED, id, needs_action=True) for id in coverage.unexplained),
    ]
    # A command with an alias has a name that is the same everywhere.
    aliased = {command.id for command in context.command_names.aliases.values()}
    notes = [note for note in notes if not (note.message == RENAMED_COMMAND and id_in(note) in aliased)]
    return Rendered(
        [(name, artifact) for artifact in (*output.artifacts, *switches)],
        [(name, note) for note in notes],
        [(name, step) for step in plugin.install(request)],
        {name: coverage},
    )


def _add_what_servers_need(context: RenderContext, output: HarnessOutput) -> None:
    """The launcher's files and our notes, but not for a server that the plugin has turned down."""
    refused = {note.item for note in output.notes} - output.carried()
    for fitting in fit_servers(context, output.request.harness):
        if fitting.item.id not in refused:
            output.artifacts += fitting.files
            output.notes += fitting.notes


def _support_files(context: RenderContext) -> Iterator[File]:
    for path, file in context.support_files.items():
        yield File(path, file.data, executable=file.executable)
    if context.support_files and context.target == "project":
        # The project may ignore `dist` or `lib`, and a teammate's clone needs these all the same.
        yield File(f"{context.managed}/sources/.gitignore", "!*\n__pycache__/\n.DS_Store\n")


def _layout_notes(context: RenderContext) -> Iterator[Note]:
    if (
        context.unscoped_rules
        and context.target == "project"
        and context.shared_instructions != STANDARD_FILE
    ):
        place = context.shared_instructions or "each harness's own place"
        yield Note(
            f"universal rules go in {place}: in {STANDARD_FILE} they would hide or double instructions"
        )
