"""What starts an MCP server. It is installed by itself, without the engine."""
