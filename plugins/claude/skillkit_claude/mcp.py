"""What Claude Code's MCP settings can say. It ignores `cwd`, and keeps a client's secret in the keychain."""

from skillkit import McpSupport

SUPPORT = McpSupport(
    transports=["http", "sse", "ws"],
    keys={
        "oauth.client_id": "oauth.clientId",
        "oauth.scope": "oauth.scopes",
        "oauth.callback_port": "oauth.callbackPort",
        "oauth.metadata_url": "oauth.authServerMetadataUrl",
    },
    passes_environment=True,
    package_root="${CLAUDE_PLUGIN_ROOT}",
    project_file=".mcp.json",
)
