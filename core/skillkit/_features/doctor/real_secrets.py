"""The project's real secrets, which must stay out of the probe's scratch copy."""

import json
import math
import os
import re
from collections.abc import Iterator
from functools import cached_property
from tempfile import TemporaryDirectory

from skillkit._base.errors import SkillkitError
from skillkit._features.doctor.subject import Subject
from skillkit._render.secrets import secrets_file, secrets_ids
from skillkit_runtime.paths import ignores_case
from skillkit_runtime.secrets import finding
from skillkit_runtime.secrets.project import values_in
from skillkit_runtime.secrets.values import Values

# Such as the project's name. Replacing it everywhere would break the code that is probed.
_PLAIN_WORD = re.compile(r"[a-z]{1,15}")


class RealSecrets:
    """As the settings name them, whether or not those are installed yet."""

    def __init__(self, subject: Subject, harness: str) -> None:
        self._root = str(subject.project.root)
        self._managed = subject.project.lock.files
        self._has_any = bool(secrets_ids(subject.context))
        self._settings = json.loads(secrets_file(subject.context, harness).data)
        self._ignore_case = ignores_case(self._root)

    def has_file(self, path: str) -> bool:
        return path not in self._managed and finding.is_secret(self._settings, path, self._ignore_case)

    def hidden_in(self, path: str, data: bytes) -> bytes:
        """A file's bytes with placeholders for the values. The texts that the probe looks for stay whole."""
        if not self._has_any or path in self._managed or path.endswith((".md", ".mdc")):
            return data
        return self._values.hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    @cached_property
    def _values(self) -> Values:
        try:
            return Values((name, value) for name, value in self._named() if not _PLAIN_WORD.fullmatch(value))
        except (OSError, ValueError) as error:
            raise SkillkitError(f"the secrets cannot be kept out of the probe's copy: {error}") from None

    def _named(self) -> Iterator[tuple[str, str]]:
        with TemporaryDirectory() as state:  # The search keeps a cache, and the project must not change.
            paths = finding.in_project(self._settings, self._root, state, self._ignore_case, math.inf)
        for path in (*paths, *finding.in_home(self._settings)):
            yield from values_in(path)
        for name, value in os.environ.items():
            if any(re.fullmatch(pattern, name, re.IGNORECASE) for pattern in self._settings["variables"]):
                yield name, value
