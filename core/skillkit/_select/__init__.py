"""From corpora to a selection: profiles, layers and templates."""
