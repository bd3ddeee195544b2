"""Which instruction files become universal rules, and with what text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from skillkit._base.disk import disk
from skillkit._base.paths import OWN
from skillkit._disk.exclude import Exclusions
from skillkit._model.artifacts import Note
from skillkit._model.items import Item, Rule
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.found import Found
from skillkit._project.adoption.paragraphs import paragraphs_in, without_paragraphs
from skillkit._read.dialects.formats import FORMATS
from skillkit._read.discover import Candidate
from skillkit._render.instructions import STANDARD_FILE, reads, what_it_says

_PLACEHOLDER = f"<!-- Edit the instructions in {OWN}/rules. Keep this file, so that everyone gets them. -->\n"


class Instructions:
    """Changes `found`, so that each paragraph reaches each harness once, also beside the project's rules."""

    def __init__(self, drafts: Drafts, found: Found) -> None:
        self._drafts = drafts
        self._found = found
        self._files = drafts.user_files()
        self._harnesses = [plugin.harness for plugin in drafts.plugins]
        self._placeholders: list[str] = []
        self._own_rules = [
            item for corpus in drafts.project.own_layer() for item in corpus.items if isinstance(item, Rule)
        ]
        self._keep_team_files()
        self._drop_placeholders()
        self._keep_paragraphs_once()
        self._number_additions()

    def notes(self) -> Iterator[Note]:
        """Text that was written for one harness may mislead the others."""
        for candidate in self._found.instruction_files():
            path = self._found.path(candidate)
            is_read_by_all = all(reads(harness, self._files, path) for harness in self._harnesses)
            if self._found.read[candidate].body and not is_read_by_all:
                message = (
                    f"its text now reaches every harness; look in {OWN}/rules for what was meant for one"
                )
                yield Note(message, path)

    def leave_placeholders(self) -> None:
        """Put a comment in each team file that must still exist. Call it after removing the originals."""
        for path in self._placeholders:
            self._drafts.write(path, _PLACEHOLDER.encode())

    def _keep_team_files(self) -> None:
        """A harness that only falls back on AGENTS.md must not come to depend on it for its own rules."""
        drafts, root = self._drafts, self._drafts.project.root
        moving = {self._found.path(candidate) for candidate in self._found.instruction_files()}
        for plugin in drafts.plugins:
            names = FORMATS[plugin.name].team_files if plugin.name in FORMATS else ()
            present = [name for name in names if disk.exists(root / name)]
            if not names or any(self._files.has(name) and name not in moving for name in names):
                continue
            was_generated = not drafts.to_remove.isdisjoint(names)
            if not was_generated and Exclusions(drafts.project.tree).is_ignored_by_user(names[-1]):
                self._leave_team_files(names)
                continue
            has_rules = any(item.dialect == plugin.name for item in self._universal_rules())
            if not (has_rules or was_generated):
                continue
            fell_back = not (was_generated or any(map(self._files.has, names)))
            if fell_back and self._text_of(STANDARD_FILE) and not self._take_standard_file():
                continue  # A team file would hide AGENTS.md.
            self._placeholders.append(next((n for n in present if not disk.is_link(root / n)), names[-1]))

    def _leave_team_files(self, names: Sequence[str]) -> None:
        for candidate in self._found.instruction_files():
            if self._found.path(candidate) in names:
                reason = f"its text would go into {names[-1]}, which git ignores, so teammates would lose it"
                self._found.leave(candidate, reason)

    def _drop_placeholders(self) -> None:
        """Someone has written below the comment that an earlier run left."""
        for candidate in self._found.instruction_files():
            item = self._found.read[candidate]
            if _PLACEHOLDER.strip() in item.body:
                body = item.body.replace(_PLACEHOLDER.strip(), "").strip() + "\n"
                self._found.rewrite(candidate, replace(item, body=body))

    def _number_additions(self) -> None:
        """What was added to a file that is adopted already becomes a further rule."""
        read = self._found.read
        own = {rule.name for rule in self._own_rules}
        for candidate in self._found.instruction_files():
            if (name := read[candidate].name) in own:
                taken = own | {item.name for item in read.values()}
                free = next(f"{name}-{n}" for n in count(2) if f"{name}-{n}" not in taken)
                read[candidate] = read[candidate].renamed(free)

    def _keep_paragraphs_once(self) -> None:
        universal = (
            r for r in self._own_rules if not (r.globs or r.on_request or r.languages or r.is_living)
        )
        delivered = self._drafts.project.lock.items
        known = {text for rule in universal if rule.id in delivered for text in paragraphs_in(rule.body)}
        for path in self._staying_files():
            theirs = paragraphs_in(self._text_of(path))
            sharing = [c for c in self._found.instruction_files() if theirs & self._paragraphs(c)]
            if all(reads(harness, self._files, path) for harness in self._harnesses):
                known |= theirs
            elif sharing and not (path == STANDARD_FILE and self._take_standard_file()):
                for candidate in sharing:
                    self._found.leave(candidate, f"as a rule, it would repeat paragraphs of {path}")
        shortened: dict[str, str] = {}  # Equal files become one rule, so they must stay equal.
        read = self._found.read
        for candidate in sorted(self._found.instruction_files(), key=lambda c: read[c].name):
            body = read[candidate].body
            if body not in shortened:
                shortened[body] = without_paragraphs(body, known)
                known |= paragraphs_in(body)
            if shortened[body] != body:
                self._found.rewrite(candidate, replace(read[candidate], body=shortened[body]))

    def _take_standard_file(self) -> bool:
        """Make AGENTS.md a rule too. Its text comes back in the same file, inside skillkit's block."""
        drafts, files = self._drafts, self._files
        others = (path for path in self._every_file() if path != STANDARD_FILE)
        is_used = any(STANDARD_FILE in map(files.real, [path, *files.imports(path)]) for path in others)
        is_plain = drafts.is_users_file(STANDARD_FILE) and not files.imports(STANDARD_FILE)
        if is_used or not is_plain or drafts.is_ignored(STANDARD_FILE):
            return False
        text = files.text(STANDARD_FILE).replace("\r\n", "\n")
        path = drafts.project.root / STANDARD_FILE
        candidate = Candidate("rule", path, "agents-instructions", translate=lambda _: text)
        return self._found.add_instruction_file(candidate)

    def _staying_files(self) -> list[str]:
        moving = {self._found.path(candidate) for candidate in self._found.instruction_files()}
        paths = dict.fromkeys(map(self._files.real, self._every_file()))
        return [path for path in paths if path not in moving and not self._drafts.is_ignored(path)]

    def _every_file(self) -> list[str]:
        paths = (path for harness in self._harnesses for path in harness.instructions(self._files))
        return list(filter(self._files.has, dict.fromkeys((STANDARD_FILE, *paths))))

    def _universal_rules(self) -> Iterator[Item]:
        for candidate, item in self._found.read.items():
            if isinstance(item, Rule) and not item.globs and not self._found.is_personal(candidate):
                yield item

    def _paragraphs(self, candidate: Candidate) -> set[str]:
        return paragraphs_in(self._found.read[candidate].body)

    def _text_of(self, path: str) -> str:
        return what_it_says(self._files.text(path))
