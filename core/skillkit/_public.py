"""The names that `skillkit` itself offers."""

from skillkit._api import load, pack, plan, plan_files, plan_uninstall, release_notes
from skillkit._artifacts import Artifact, Block, Entry, File, Link, Note
from skillkit._corpus import Selection
from skillkit._errors import Problem, SkillkitError, UsageError
from skillkit._harness import Discovery, Harness, Location, Maintainer, NextStep, Package, Release
from skillkit._hookspecs import hookimpl
from skillkit._items import Agent, Command, Item, Rule, Skill
from skillkit._manifest import McpServer
from skillkit._models import Model
from skillkit._render.request import Request
from skillkit._render.runtime import Runtime
from skillkit._render.user_files import UserFiles
from skillkit._select.templates import render_text, tokens
from skillkit._tools import Tool
from skillkit._workflow.plan import Plan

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
    "Model",
    "NextStep",
    "Note",
    "Package",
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
