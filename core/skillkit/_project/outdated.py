"""How a pinned source stands against what its repository offers now."""

import shlex
from dataclasses import dataclass

from skillkit._disk.lock import Pin
from skillkit._project.allowed_sources import require_allowed
from skillkit._project.install_root import InstallRoot
from skillkit._project.sources import saved_sources
from skillkit._sources import tags
from skillkit._sources.git import likely_readings
from skillkit._sources.refs import Refs
from skillkit._sources.spec import GitSource, parse_source


@dataclass(frozen=True)
class Releases:
    """Each version is a tag, or else the start of a commit's id."""

    source: str
    pinned: str
    allowed: str
    """The newest that the source's ref allows, and so what `update` would take."""
    newest: str
    """The newest release. Empty if the repository has none."""
    can_update: bool
    beyond: str
    """The source as it is written for the newest release, if that lies beyond its ref."""
    moved_tag: str
    """A sentence, if the pinned tag now points at another commit."""

    @property
    def is_behind(self) -> bool:
        return self.can_update or bool(self.beyond)

    def advice(self) -> list[str]:
        """What a plain `update` does not settle."""
        messages = [self.moved_tag] if self.moved_tag else []
        if self.beyond:
            command = f"skillkit update {shlex.quote(self.beyond)}"
            messages.append(f"there is a newer version, {self.newest}: `{command}` takes it")
        return messages


def releases_of(project: InstallRoot, text: str, pin: Pin) -> Releases:
    parsed = parse_source(text, project.root)
    assert isinstance(parsed, GitSource)
    require_allowed(project, parsed)
    source = likely_readings(parsed)[0]
    refs = Refs(source)
    allowed = refs.resolve()
    own_tag = source.ref if source.ref in refs.tags else ""
    pinned_tag, allowed_tag = pin.tag or own_tag, allowed.tag or own_tag
    is_commit = not allowed_tag and pin.commit.startswith(source.ref) and bool(source.ref)
    if is_commit and (
        tagged := tags.newest(tag for tag, commit in refs.tags.items() if commit == pin.commit)
    ):
        pinned_tag = allowed_tag = tagged.tag

    version = tags.parse_tag(allowed_tag)
    newest = tags.newest(refs.tags, prefix=version.prefix if version else "")
    beyond = ""
    # A marketplace decides the ref of a plugin in another repository.
    is_ours_to_move = any(saved.identity == parsed.identity for saved in saved_sources(project))
    if (
        is_ours_to_move
        and version
        and newest
        and newest[:2] > version[:2]
        and refs.tags[newest.tag] != allowed.commit
    ):
        beyond = source.at(f"^{'.'.join(map(str, newest.numbers))}" if allowed.tag else newest.tag)
    moved_tag = ""
    if (now := refs.tags.get(pinned_tag, pin.commit)) != pin.commit:
        moved_tag = f"the tag {pinned_tag} of {source.at('')} has moved, from {pin.commit[:7]} to {now[:7]}"
    return Releases(
        text,
        pinned=pinned_tag or pin.commit[:7],
        allowed=allowed_tag or allowed.commit[:7],
        newest=newest.tag if newest else "",
        can_update=not pin.commit.startswith(allowed.commit),
        beyond=beyond,
        moved_tag=moved_tag,
    )
