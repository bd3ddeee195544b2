"""Finding tokens that are written out in an MCP server's settings, where a variable belongs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from skillkit._formats.schema import convert, to_data
from skillkit._model.mcp import McpServer, ServerOverrides

_VALUE = r"[\w.~+/=%!@#^*-]+"
_SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|passw(?:or)?d|credentials?|authorization|cookie|apikey|accesskey|secretkey"
    r"|(?:^|[\W_])(?:key|pat|auth|pass|pwd))$"
)
_PUBLIC_NAME = re.compile(r"(?i)public|publishable|(?:project|sort|cache|partition|primary)[\W_]?key")
_STAND_IN = re.compile(
    r"(?i)your|here$|example|changeme|change[_-]me|replace|placeholder|x{4}|\*{3}|\.{3}"
    r"|^[~.]*/|\.(?:json|pem|key|txt|ya?ml|toml)$|^%\w+%$"
)
_ISSUED = (
    r"(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-|npm_|hf_|ntn_|lin_api_"
    r"|figd_|sbp_|sntry[su]_|tvly-|pypi-|AIza|eyJ)(?=[\w.-]*[\dA-Z])[\w.-]{20,}|AKIA[A-Z\d]{16}"
)
# Each finds a `token` inside a text. One that has a `name` counts only if that is a secret's.
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"(?i:\b(?:bearer|basic|token) +)(?P<token>{_VALUE})$",
        r"://[^/:@\s]*:(?P<token>[^/@\s${}]+)@",
        rf"(?<![\w-])(?P<name>[\w-]+)(?:=|: +|:-|\": *\")(?P<token>{_VALUE})(?![\w$:])",
        rf"(?<![\w-])(?P<token>{_ISSUED})",
    )
]
_SHORTEST = 8
_MASK = "[token]"
_Record = Callable[[tuple[str, ...], str], None]


@dataclass(frozen=True)
class LiteralToken:
    """It never holds the token."""

    key: tuple[str, ...]
    variable: str

    @property
    def message(self) -> str:
        return f"`{'.'.join(self.key)}` seems to hold a token, which is copied into each harness's settings"

    @property
    def advice(self) -> str:
        return f"write `${{{self.variable}}}` in its place, and set that variable"


def literal_tokens(name: str, settings: McpServer | ServerOverrides) -> list[LiteralToken]:
    found: list[LiteralToken] = []

    def record(key: tuple[str, ...], label: str) -> None:
        found.append(LiteralToken(key, _variable(name, key, label)))

    _masked(to_data(settings, defaults=False), (), record)
    return list(dict.fromkeys(found))


def without_tokens(server: McpServer) -> McpServer:
    """For showing it."""
    return convert(_masked(to_data(server, defaults=False), (), lambda key, label: None), McpServer)


def _variable(server: str, key: tuple[str, ...], label: str) -> str:
    """A name for the variable that should hold a token which stands after `label`."""
    if key[-2:] == ("env", label) or re.fullmatch(r"[A-Z]+(?:_[A-Z\d]+)+", label):
        return label
    if not _is_secret_name(label) or label.lower() == "authorization":
        label = "token"
    name = f"{server}_{label}".upper().replace("_X-", "_")
    return re.sub(r"[\W_]+", "_", name).lstrip("0123456789_")


def _masked(value: Any, key: tuple[str, ...], record: _Record) -> Any:
    """`record` gets the key of each token, and the name that stands before it."""
    if isinstance(value, Mapping):
        return {name: _masked(member, (*key, name), record) for name, member in value.items()}
    if isinstance(value, list | tuple):  # In `args`, an option names the word after it.
        options = [word.lstrip("-") if str(word).startswith("--") else "" for word in ["", *value]]
        return [
            _masked_text(word, key, option, record) if isinstance(word, str) else _masked(word, key, record)
            for word, option in zip(value, options, strict=False)
        ]
    return _masked_text(value, key, key[-1], record) if isinstance(value, str) else value


def _masked_text(text: str, key: tuple[str, ...], name: str, record: _Record) -> str:
    if _is_secret_name(name) and re.fullmatch(_VALUE, text.strip()) and _is_token(text.strip(), name):
        record(key, name)
        return _MASK

    def mask(match: re.Match[str]) -> str:
        label = match.groupdict().get("name", "").lstrip("-")
        is_password = match[0].startswith("://") and not _STAND_IN.search(match["token"])
        if not is_password and (
            (label and not _is_secret_name(label)) or not _is_token(match["token"], label)
        ):
            return match[0]
        record(key, "password" if is_password else label or name)
        start, end = (offset - match.start() for offset in match.span("token"))
        return match[0][:start] + _MASK + match[0][end:]

    for place in _PLACES:
        text = place.sub(mask, text)
    return text


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _PUBLIC_NAME.search(name)


def _is_token(text: str, name: str) -> bool:
    """A word such as `required`, a variable's name and an option are none, unless they are a password."""
    is_word = re.fullmatch(r"[a-z_-]{1,20}|[A-Z_]+|-.*", text) and "pass" not in name.lower()
    return len(text) >= _SHORTEST and not is_word and not _STAND_IN.search(text)
