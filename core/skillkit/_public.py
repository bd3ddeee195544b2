"""The names that `skillkit` itself offers."""

from typing import TYPE_CHECKING

from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._model.artifacts import Artifact, Block, Entry, File, Link, Note
from skillkit._model.harness import Discovery, Harness, Location, Maintainer, NextStep, Package, Release
from skillkit._model.items import Agent, Command, Item, Rule, Skill
from skillkit._model.mcp import McpServer, McpSupport
from skillkit._model.models import Model
from skillkit._model.permissions import Permission, PermissionSupport
from skillkit._model.selection import Selection
from skillkit._model.tools import Tool
from skillkit._model.user_files import UserFiles
from skillkit._plugins.hookspecs import hookimpl
from skillkit._project.plan import Plan
from skillkit._render.request import Request
from skillkit._render.runtime import Runtime
from skillkit._select.templates import render_text, tokens

if TYPE_CHECKING:
    from skillkit._project.api import load, pack, plan, plan_files, plan_uninstall, release_notes
else:  # Every plugin imports this module, and none needs these or all that they import.

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(name)
        from skillkit._project import api

        return getattr(api, name)


__all__ = [
    "Agent",
    "Artifact",
    "Block",
    "Command",
    "Discovery",
    "Entry",
    "File",
    "Harness",
    "Item",
    "Link",
    "Location",
    "Maintainer",
    "McpServer",
    "McpSupport",
    "Model",
    "NextStep",
    "Note",
    "Package",
    "Permission",
    "PermissionSupport",
    "Plan",
    "Problem",
    "Release",
    "Request",
    "Rule",
    "Runtime",
    "Selection",
    "Skill",
    "SkillkitError",
    "Tool",
    "UsageError",
    "UserFiles",
    "hookimpl",
    "load",
    "pack",
    "plan",
    "plan_files",
    "plan_uninstall",
    "release_notes",
    "render_text",
    "tokens",
]
