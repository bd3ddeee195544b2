"""From a selection to artifacts: what every plugin builds on."""
