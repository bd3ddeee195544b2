"""A harness as data: a plugin lists the parts that it takes, and the core renders them."""

from skillkit._render.declarative.declaration import Declaration, PackageSwitch, Part, UserStep
from skillkit._render.declarative.extension import Extension
from skillkit._render.declarative.hooks import GroupedHooks, HookCall, Hooks, NestedHooks
from skillkit._render.declarative.items import Agents, Commands, ScopedRules, Translation
from skillkit._render.declarative.parts import (
    Instructions,
    InstructionsFile,
    Manifests,
    ScopedRuleListing,
    Skills,
    Unsupported,
)
from skillkit._render.declarative.servers import Servers

__all__ = [
    "Agents",
    "Commands",
    "Declaration",
    "Extension",
    "GroupedHooks",
    "HookCall",
    "Hooks",
    "Instructions",
    "InstructionsFile",
    "Manifests",
    "NestedHooks",
    "PackageSwitch",
    "Part",
    "ScopedRuleListing",
    "ScopedRules",
    "Servers",
    "Skills",
    "Translation",
    "Unsupported",
    "UserStep",
]
