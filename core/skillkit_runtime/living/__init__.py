"""Living rules: routed by the prompt, and kept current by a maintainer. Copied only where it is needed."""

MAINTAINER_SKILL = "rules-maintainer"
HOW_TO_GET_SKILLS = "add the source `starter` and its profile `rules`"


class Refusal(Exception):
    """Something that the user asked for cannot be done. The message says why."""
