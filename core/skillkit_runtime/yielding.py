"""What a native package leaves to a managed install."""

CAPABILITIES = ("skills", "rules", "agents", "commands", "mcp", "guidance", "guards")
