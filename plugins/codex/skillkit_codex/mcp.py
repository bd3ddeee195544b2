"""MCP servers for Codex, which expands no variables and instead passes on those that it is told to."""

from typing import Any

from skillkit import McpServer, McpSupport, Note
from skillkit.translate import mcp_fields, references

SUPPORT = McpSupport(
    keys={
        "cwd": "cwd",
        "oauth.client_id": "oauth.client_id",
        "oauth.client_secret": "oauth.client_secret",
        "oauth.callback_port": "oauth.callback_port",
        "oauth.callback_url": "oauth.callback_url",
        "oauth.scopes": "scopes",
    },
    fills_command=False,
    fills_env=False,
    fills_url=False,
    package_root=".",
)
_TRANSLATED = ("command", "args", "env", "url", "headers")
# Other harnesses give these keys other types, with which Codex would refuse its whole configuration.
_TYPES: dict[str, type] = {"tools": dict, "oauth": dict, "auth": str}


def server(name: str, settings: McpServer) -> tuple[dict[str, Any], list[Note]]:
    fields, _ = mcp_fields(name, settings)
    table, refusal = _http(fields) if settings.url else (_stdio(fields), "")
    if refusal:
        return {}, [Note(refusal, f"mcp/{name}")]
    table = {key: value for key, value in table.items() if value}
    remarks: list[str] = []
    own = _acceptable({key: value for key, value in fields.items() if key not in _TRANSLATED}, remarks)
    if isinstance(own.get("env_vars"), list):  # The author's come beside those that we need.
        missing = [variable for variable in table.get("env_vars", ()) if variable not in own["env_vars"]]
        own["env_vars"] = [*own["env_vars"], *missing]
    return table | own, [Note(remark, f"mcp/{name}") for remark in remarks]


def _acceptable(table: dict[str, Any], remarks: list[str]) -> dict[str, Any]:
    """`table` without the keys that Codex cannot take. Each of those adds to `remarks`."""
    kept: dict[str, Any] = {}
    for key, value in table.items():
        if key in _TYPES and type(value) is not _TYPES[key]:
            remarks.append(f"`{key}` is left out, since it means something else here")
        elif key == "oauth":
            kept[key] = _acceptable(value, remarks)
        elif any(references(str(value))):
            remarks.append(f"`{key}` is left out, since it cannot hold a variable")
        else:
            kept[key] = value
    if "client_id" not in kept and kept.pop("client_secret", None):
        remarks.append("`client_secret` is left out, since it needs a `client_id`")
    return kept


def _stdio(fields: dict[str, Any]) -> dict[str, Any]:
    """The core's launcher has taken every variable but those that are passed on under their own name."""
    env = fields.get("env", {})
    literal = {name: value for name, value in env.items() if not any(references(value))}
    passed = sorted(env.keys() - literal.keys())
    return {"command": fields["command"], "args": fields.get("args"), "env": literal, "env_vars": passed}


def _http(fields: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The server's table, or the reason that it can have none."""
    if any(references(fields["url"])):
        return {}, "not delivered: a URL cannot hold a variable"
    table: dict[str, Any] = {"url": fields["url"], "http_headers": {}, "env_http_headers": {}}
    for header, value in fields.get("headers", {}).items():
        variable = next(references(value), ("", None))[0]
        if not variable:
            table["http_headers"][header] = value
        elif value == f"${{{variable}}}":
            table["env_http_headers"][header] = variable
        elif header.lower() == "authorization" and value == f"Bearer ${{{variable}}}":
            table["bearer_token_env_var"] = variable
        else:
            return (
                {},
                f"not delivered: the header {header} must be plain text, one variable or a bearer token",
            )
    return table, ""
