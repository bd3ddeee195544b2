"""Print what is worth knowing before writing rules: survey.py [FOLDER]. It reads only names."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath

DEPTH = 3
MOST_LINES = 40
UNSEARCHED = {".git", "node_modules", ".venv", "venv", "__pycache__", "target", "dist", "build"}
NOTABLE = {
    "Build and tool settings": r"(^|/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|go\.mod|pom\.xml"
    r"|build\.gradle(\.kts)?|Gemfile|composer\.json|mix\.exs|CMakeLists\.txt|[Mm]akefile|[Jj]ustfile|Dockerfile"
    r"|tsconfig\.json|\.editorconfig|[^/]+\.(sln|csproj))$",
    "Continuous integration": r"^(\.github/workflows/|\.gitlab-ci\.yml$|\.circleci/|\.ci/|Jenkinsfile$)",
    "Instructions and guides": r"(^|/)(AGENTS|CLAUDE|CONTRIBUTING|ARCHITECTURE)\.md$|^README[^/]*$",
    "Existing rules": r"(^|/)\.[^/]+/(rules|instructions)/",
}


def list_files(folder: Path) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        listing = subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL)
        paths = listing.decode(errors="replace").split("\0")
    except (OSError, subprocess.CalledProcessError):
        paths = []
        for base, folders, names in os.walk(folder):
            folders[:] = set(folders) - UNSEARCHED
            paths += (Path(base, name).relative_to(folder).as_posix() for name in names)
    return sorted({path for path in paths if (folder / path).is_file() and ".skillkit/managed/" not in path})


def kinds(paths: list[str], most: int) -> str:
    counts = Counter(PurePosixPath(path).suffix or "no suffix" for path in paths)
    return ", ".join(f"{count} {suffix}" for suffix, count in counts.most_common(most))


def largest_folders(paths: list[str]) -> list[str]:
    contents = defaultdict(list)
    for path in paths:
        folders = path.split("/")[:-1][:DEPTH]
        for depth in range(1, len(folders) + 1):
            contents["/".join(folders[:depth])].append(path)
    largest = sorted(contents, key=lambda folder: -len(contents[folder]))[:MOST_LINES]
    return [f"{folder}/: {kinds(contents[folder], 3)}" for folder in sorted(largest)]


def show(title: str, lines: list[str]) -> None:
    print(f"\n{title}:")
    for line in lines[:MOST_LINES] or ["none"]:
        print(f"  {line}")
    if len(lines) > MOST_LINES:
        print(f"  and {len(lines) - MOST_LINES} more")


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    if not folder.is_dir():
        sys.exit(f"{folder}: no such folder")
    paths = list_files(folder)
    code = [path for path in paths if not path.startswith(".")]
    print(f"{len(code)} files in {folder.resolve()}: {kinds(code, 8)}")
    for title, pattern in NOTABLE.items():
        found = [path for path in paths if re.search(pattern, path)]
        show(title, sorted(found, key=lambda path: path.count("/")))
    show("Largest folders", largest_folders(code))


if __name__ == "__main__":
    main()
