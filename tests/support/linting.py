"""Running lint on files, for the tests of authoring."""

from support import cli, page

WHEN = "Fills forms. Use when asked about PDFs."
SKILL = "skills/pdf/SKILL.md"
HEADER = f"name: pdf\ndescription: {WHEN}\n"


def pdf(body="Body.\n", **fields):
    return {SKILL: page(body, **{"name": "pdf", "description": WHEN, **fields})}


def headed(header, body="Body.\n"):
    return f"---\n{header}---\n\n{body}"


def lint(folder, *arguments):
    """The findings, once the exit code is seen to agree with them."""
    result = cli("-C", folder, "lint", "--json", *arguments, code=None)
    findings = result.json["findings"]
    is_strict = "--strict" in arguments
    assert result.code == any(is_strict or finding["severity"] == "error" for finding in findings), (
        result.text
    )
    assert all(finding["message"] and finding["remedy"] and finding["line"] > 0 for finding in findings)
    return findings


def places(folder, *arguments):
    return [f"{found['path']}:{found['line']} {found['code']}" for found in lint(folder, *arguments)]
