"""A package of apm: `apm.yml`, with its items in `.apm`."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._model.items import Kind
from skillkit._read import bounded_yaml
from skillkit._read.dialects.apm_hooks import read_hook_files
from skillkit._read.dialects.tool_tree import ToolTree, Translation, listed, table, tree_folder
from skillkit._read.folder import Folder
from skillkit._read.frontmatter import Page
from skillkit._read.placeholders import Placeholders, from_dialect

_MANIFEST = "apm.yml"
_SUFFIX = re.compile(r"\.(?:instructions|prompt|agent|chatmode)\Z")
_ABOUT = ("name", "version", "description", "author", "license", "homepage", "repository", "keywords")
_INPUT = re.compile(r"\$\{input:([\w-]+)")
# The lock has many lines for each file, too many for the bounded YAML reader.
_DEPLOYED = re.compile(r"(?m)^ *(local_)?deployed_files:\n((?: *- \..*\n)*)")


def read(source: Folder, packages: list[Path]) -> Iterator[ToolTree]:
    """The package in the source's root, those in `packages`, and those that they name by a path."""
    top = tree_folder(source, ".apm")
    roots = [top.parent if top else source.root, *packages]
    for root in roots:  # The list grows as local dependencies are found.
        if source.exists(root / _MANIFEST) or (source.exists(root / ".apm") and disk.is_dir(root / ".apm")):
            tree = ToolTree(source, "apm", "apm", root, [root / ".apm"], dialect="copilot")
            if path := tree.first_of(root, _MANIFEST):
                tree.settings_files.append(path)
                tree.is_package = True
                with source.reporting(path):
                    for local in _read_manifest(tree, path):
                        if source.real(local) not in map(source.real, roots):
                            roots.append(local)
            _read_items(tree, root / ".apm")
            read_hook_files(tree)
            _read_lock(tree)
            yield tree


def _read_items(tree: ToolTree, base: Path) -> None:
    folders: dict[str, tuple[Kind, Translation | None]] = {
        "instructions": ("rule", partial(_instruction, tree)),
        "context": ("rule", _context),
        "memory": ("rule", _context),
        "prompts": ("command", _prompt),
        "agents": ("agent", None),
        "chatmodes": ("agent", None),
    }
    for folder, (kind, translate) in folders.items():
        for path, name in tree.markdown_in(base / folder):
            if path.name.lower() != "readme.md":
                tree.add_file(kind, path, _SUFFIX.sub("", path.stem if kind == "agent" else name), translate)
    for path in tree.skills_in(base / "skills"):
        tree.add_file("skill", path, path.parent.name)


def _instruction(tree: ToolTree, page: Page) -> None:
    """Without `applyTo` it is always on, which it would not be in Copilot."""
    tree.rule_texts.append(page.body)
    if not page.fields.get("applyTo"):
        page.fields |= {"applyTo": "**", "dialect": "copilot"}


def _context(page: Page) -> None:
    """apm sends it to no model. Other items link to it."""
    page.take("alwaysApply")
    page.fields["alwaysApply"] = False


def _prompt(page: Page) -> list[str]:
    if not page.has("input"):
        return []
    with page.reading("input"):
        names = _input_names(page.take("input"))
    body = from_dialect(page.body, Placeholders(first=None))  # Only its inputs are placeholders.
    page.body = body.text
    for name in names:
        page.body = re.sub(rf"\${re.escape(name)}(?![\w-])", lambda m: f"${{input:{m[0][1:]}}}", page.body)
    # Arguments are numbered in the order in which the text first uses them.
    if names and not page.has("argument-hint"):
        in_order = dict.fromkeys([*_INPUT.findall(page.body), *names])
        page.fields["argument-hint"] = " ".join(f"<{name}>" for name in in_order)
    return body.doubts


def _input_names(value: Any) -> list[str]:
    """From a name, a table of names, or a list of either."""
    if isinstance(value, list):
        return [name for member in value for name in _input_names(member)]
    if isinstance(value, dict):
        return [str(value["name"])] if "name" in value and "description" in value else list(value)
    return [str(value)] if value else []


def _read_manifest(tree: ToolTree, path: Path) -> list[Path]:
    """Returns the folders of the packages that it depends on and that the source holds."""
    data = dict(table(bounded_yaml.load(tree.source.read_text(path), 1)[0], "the file"))
    tree.name = str(data.get("name") or tree.name)
    dependencies = dict(table(data.pop("dependencies", None), "`dependencies`"))
    for entry in listed(dependencies.pop("mcp", None), "`dependencies.mcp`"):
        _add_server(tree, path, entry)
    local = []
    for entry in listed(dependencies.pop("apm", None), "`dependencies.apm`"):
        name = _dependency(entry)
        folder = Path(os.path.normpath(tree.root / name.replace("\0", "")))
        if name.startswith(".") and folder.is_relative_to(tree.source.root) and tree.source.exists(folder):
            local.append(folder)
        else:
            tree.source.leave_out(path, f"it depends on {name}; install that as a source of its own")
    unused = [*(f"dependencies.{key}" for key in dependencies), *data]
    tree.leave_out_settings(path, (key for key in unused if key not in _ABOUT))
    return local


def _dependency(entry: Any) -> str:
    """As a source is spelt, where it can be."""
    if isinstance(entry, str):
        return entry if ":" in entry else entry.replace("#", "@")
    fields = table(entry, "each of `dependencies.apm`")
    if "git" not in fields:
        return str(fields.get("path") or fields.get("name") or fields.get("id") or fields)
    subfolder = f"//{fields['path']}" if fields.get("path") else ""
    return f"{fields['git']}{subfolder}" + (f"#{fields['ref']}" if fields.get("ref") else "")


def _add_server(tree: ToolTree, path: Path, entry: Any) -> None:
    fields = dict(table({"name": entry} if isinstance(entry, str) else entry, "each of `dependencies.mcp`"))
    if not (name := fields.pop("name", None)):
        raise Unreadable("each of `dependencies.mcp` needs a `name`")
    if fields.pop("registry", None) is not False:
        reason = f"the MCP server '{name}' is only a name in a registry; define it in corpus.toml"
        tree.source.leave_out(path, reason)
        return
    tree.add_server(path, str(name), fields)


def _read_lock(tree: ToolTree) -> None:
    tree.dependencies.append(tree.root / "apm_modules")
    if path := tree.first_of(tree.root, "apm.lock.yaml", "apm.lock"):
        tree.settings_files.append(path)
        with tree.source.reporting(path):
            for is_own, lines in _DEPLOYED.findall(tree.source.read_text(path)):
                names = [line.strip().removeprefix("- ") for line in lines.splitlines()]
                paths = [tree.root / name for name in names if ".." not in name]
                if is_own:
                    tree.hook_copies += [
                        p for p in paths if p.relative_to(tree.root).parts[1:2] == ("hooks",)
                    ]
                else:
                    tree.dependencies += paths
