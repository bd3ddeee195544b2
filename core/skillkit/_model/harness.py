"""What a plugin says about its harness."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

from skillkit._model.items import Kind
from skillkit._model.mcp import McpSupport
from skillkit._model.permissions import PermissionSupport
from skillkit._model.user_files import UserFiles


@dataclass(frozen=True)
class Harness:
    """The facts that the core needs in order to fit a harness in among the others."""

    title: str
    _: KW_ONLY
    folder: str = ""
    """Its folder in a project."""
    user_folders: Sequence[str] = ()
    """Its folder for a user: the first of these whose `$VARIABLE` is set, or that starts with `~`."""
    instructions: Callable[[UserFiles], Sequence[str]] = lambda files: ["AGENTS.md"]
    """The always-on files that it would read in a project; twice, for a file that it would send twice."""
    root_files: Sequence[str] = ()
    """The other files that it reads in a project's root, such as its settings."""
    also_reads: Sequence[str] = ()
    """Other harnesses' files and folders that it reads, in a project or under `~/`.

    An item that another harness puts there would arrive twice, so the core drops this harness's copy.
    """
    hides: Mapping[str, str] = field(default_factory=dict)
    """By one of `also_reads`: the file of its own that it ignores while that one exists."""
    local_settings: Mapping[str, str] = field(default_factory=dict)
    """By a settings file in a project: one that it reads as well, and that is not meant for git."""
    prefers_own_commands: bool = False
    """Whether its own command hides one of the same name in `also_reads`. It then keeps its copy."""
    builtin_commands: Sequence[str] = ()
    package_root: str = ""
    """What it fills in with a package's folder in a skill's text, such as `${PLUGIN_ROOT}`."""
    hook_events: Sequence[str] = ()
    """The neutral events at which the runtime can run hooks that a plugin wrote for another harness."""
    hook_limits: Mapping[str, str] = field(default_factory=dict)
    """By one of `hook_events`: what such a hook cannot do here, for a note."""
    mcp: McpSupport = field(default_factory=McpSupport)
    permissions: PermissionSupport = field(default_factory=PermissionSupport)
    secrets_limit: str | None = None
    """Where secrets are not hidden, for a note. Empty if all output is covered, and None if none is."""
    hides_in_shell: bool = False
    """Secrets need the event `start`, at which its dialect gives `Event.shell_setup`."""
    packs: bool = False
    """Whether it has a native package format, and so renders the target `package`."""


@dataclass(frozen=True, kw_only=True)
class Package:
    """A corpus as a native package."""

    name: str
    version: str
    description: str
    author: str
    contact: Mapping[str, str] = field(default_factory=dict)
    """The author's `email` and `url`, if known."""
    license: str = ""
    repository: str = ""
    homepage: str = ""
    keywords: Sequence[str] = ()
    npm_scope: str = ""
    root: Path
    """The packed tree, which is also the marketplace."""

    @property
    def manifest(self) -> dict[str, object]:
        """The fields that plugin manifests and package.json have in common."""
        fields = {
            "name": self.name,
            "version": self.version,
            "description": self.description,
            "author": {"name": self.author, **self.contact},
            "license": self.license,
            "repository": self.repository,
            "homepage": self.homepage,
            "keywords": list(self.keywords),
        }
        return {key: value for key, value in fields.items() if value}

    def marketplace(self, folder: str) -> dict[str, object]:
        """A marketplace of the package's own name, with the one plugin in `folder`."""
        plugin = {"name": self.name, "source": f"./{folder}", "description": self.description}
        return {"name": self.name, "owner": {"name": self.author}, "plugins": [plugin]}

    def npm_name(self, harness: str) -> str:
        name = f"{self.name}-{harness}"
        return f"@{self.npm_scope}/{name}" if self.npm_scope else name

    def npm_manifest(self, harness: str, keyword: str) -> dict[str, object]:
        """The usual fields of package.json. `keyword` is the one by which the harness's users search."""
        keywords = list(dict.fromkeys([keyword, *self.keywords]))
        return {**self.manifest, "name": self.npm_name(harness), "keywords": keywords}


@dataclass(frozen=True)
class Location:
    """A file that holds one item, or a folder that holds items of one kind."""

    kind: Kind
    path: Path
    _: KW_ONLY
    suffixes: tuple[str, ...] = (".md", ".mdc")
    name: str = ""
    """For a single file whose own name would be a poor one."""
    translate: Callable[[str], str] | None = None
    """Turns a file's text into a corpus's Markdown. May raise `ValueError`."""
    instructions: bool = False
    """It describes its own repository, so `adopt` reads it and `install` does not."""


@dataclass(frozen=True)
class Discovery:
    """Whether a harness is in use in a folder, and where its items lie there."""

    in_use: bool = False
    locations: Sequence[Location] = ()


@dataclass(frozen=True)
class NextStep:
    """Something that the user must do before an install takes effect."""

    text: str
    command: Sequence[str] = ()
    about: Sequence[str] = field(default=(), kw_only=True, compare=False, repr=False)
    """What it must be done for, such as the servers to approve. A report repeats it when this grows."""


@dataclass(frozen=True)
class Maintainer:
    """How a harness runs without a UI, on the user's own login, to bring rules up to date.

    It starts in the project's root, reads its task from standard input, and exits with 0 if all went well.
    Either it has no shell and asks the runtime before each write, or it is sandboxed.
    """

    command: Sequence[str]
    _: KW_ONLY
    env: Mapping[str, str] = field(default_factory=dict)
    """Laid over the user's environment. An empty value unsets the variable."""
    model_option: str = "--model"
    is_sandboxed: bool = False
    """Its shell can write only in the rules' folders, so the runtime lets it have one."""


@dataclass(frozen=True, kw_only=True)
class Release:
    """A release, as the release-notes hook sees it."""

    version: str
    changes: Sequence[str] = ()
    """The titles, as Markdown, of the changes that carry this harness's name as a label."""
    steps: Sequence[NextStep] = ()
    """How this harness installs the released corpus, when the release holds one."""
    package: str = ""
    """This harness's npm package as `name@version`, when the release publishes one."""
    name: str = ""
    """The name of the released corpus."""
    marketplace_url: str = ""
    """The git repository whose `marketplace_branch` gets the packed tree, when the release updates one."""
    marketplace_branch: str = ""

    def markdown(self, *, from_registry: Sequence[str] = ()) -> str:
        """The usual section: the changes, then the steps.

        `from_registry` is the command that installs `package`. Where there is one, it replaces the steps.
        """
        steps = [NextStep("install it", from_registry)] if self.package and from_registry else self.steps
        blocks = ["\n".join(f"- {title}" for title in self.changes)]
        for step in steps:
            ending = f":\n\n```sh\n{shlex.join(step.command)}\n```" if step.command else "."
            blocks.append(step.text[:1].upper() + step.text[1:] + ending)
        return "\n\n".join(filter(None, blocks))
