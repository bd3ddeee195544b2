"""Which of a git source's code has the user's consent, and which waits for it."""

from dataclasses import dataclass, field, replace

from skillkit._disk.lock import PROJECT_FORMAT, Lock, Pin
from skillkit._model.artifacts import WITHHELD, Note
from skillkit._model.selection import SelectedItems
from skillkit._project.source_reader import SourceReader
from skillkit._select.consent import Runnable, runnables


@dataclass
class Consent:
    selection: SelectedItems
    pins: dict[str, Pin] = field(default_factory=dict)
    untrusted: list[Runnable] = field(default_factory=list)


def check_consent(selection: SelectedItems, reader: SourceReader, *, trust: bool) -> Consent:
    """The pins hold every fingerprint, since a plan with `untrusted` code is only applied with consent."""
    consent = Consent(selection)
    withheld_ids: set[str] = set()
    lock = reader.lock
    for source, revision in reader.revisions.items():
        found = list(runnables(source, selection))
        pin = reader.earlier_pin(source) or Pin("")
        if lock.format < PROJECT_FORMAT and pin.commit == revision.commit:
            pin = _from_format_1(pin, found, lock)
        withheld = set() if trust else {runnable.item.id for runnable in found}.intersection(pin.withheld)
        wanted = [runnable for runnable in found if runnable.item.id not in withheld]
        consent.untrusted += (runnable for runnable in wanted if runnable.fingerprint not in pin.trusted)
        fingerprints = {runnable.fingerprint for runnable in wanted}
        consent.pins[source] = Pin(
            revision.commit, tuple(sorted(fingerprints)), tuple(sorted(withheld)), revision.tag
        )
        withheld_ids |= withheld
    if withheld_ids:
        notes = (Note(WITHHELD, id, needs_action=True) for id in sorted(withheld_ids))
        items = tuple(item for item in selection.items if item.id not in withheld_ids)
        consent.selection = replace(selection, items=items, notes=(*selection.notes, *notes))
    return consent


def _from_format_1(pin: Pin, found: list[Runnable], lock: Lock) -> Pin:
    """What the project has goes on running. Code that only this version finds is withheld."""
    trusted = (runnable.fingerprint for runnable in found if runnable.item.id in lock.items)
    withheld = (runnable.item.id for runnable in found if runnable.item.id not in lock.items)
    return Pin(pin.commit, tuple(trusted), tuple(withheld))
