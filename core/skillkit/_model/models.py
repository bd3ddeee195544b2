"""Model names, which each harness spells in its own way."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """`id` as the vendor's API spells it, or a family such as `sonnet`; `provider` if the author gave one."""

    id: str
    provider: str = ""

    @property
    def vendor(self) -> str:
        """`anthropic`, `openai`, or empty when the name does not tell."""
        if re.match(r"claude|sonnet|opus|haiku", self.id):
            return "anthropic"
        return "openai" if re.match(r"gpt|o\d", self.id) else ""


def parse_model(spelling: str) -> Model:
    """Read `sonnet`, `anthropic/claude-sonnet-4-5` or a picker's label, `Claude Sonnet 4.5 (preview)`."""
    provider, slash, name = spelling.strip().partition("/")
    if slash:
        return Model(name, provider)
    model = Model("-".join(spelling.partition("(")[0].lower().split()))
    return Model(model.id.replace(".", "-")) if model.vendor == "anthropic" else model
