"""What Copilot's MCP settings can say."""

from skillkit import McpSupport

SUPPORT = McpSupport(
    transports=["http", "sse"],
    keys={
        "cwd": "cwd",
        "oauth.client_id": "oauthClientId",
        "oauth.scopes": "oauthScopes",
        "oauth.callback_port": "auth.redirectPort",
    },
    scopes_need_client=True,
    checks_url_first=True,
    passes_environment=True,
    package_root="${PLUGIN_ROOT}",
)
