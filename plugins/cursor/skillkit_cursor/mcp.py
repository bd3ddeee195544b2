"""What Cursor's MCP settings can say, by its documentation."""

from skillkit import McpSupport

SUPPORT = McpSupport(
    transports=["http", "sse"],  # It tells them apart by itself.
    keys={
        "env_file": "envFile",
        "oauth.client_id": "auth.CLIENT_ID",
        "oauth.client_secret": "auth.CLIENT_SECRET",
        "oauth.scopes": "auth.scopes",
    },
    fills_defaults=False,
    fills_workspace=True,
    package_root="${CURSOR_PLUGIN_ROOT}",
)
