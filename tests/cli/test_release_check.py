"""`release check`: one intent, and a description that can be published."""

import json

import pytest

TEMPLATE = """<!-- Label it. -->
## Summary

Describe your change
for our users.

## Checklist

- [ ] Tests pass
- [ ] Docs are written
"""


@pytest.fixture
def check(project, forge, tmp_path, monkeypatch):
    project.write({".github/PULL_REQUEST_TEMPLATE.md": "\ufeff" + TEMPLATE})
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))

    def run(*labels, code=0, **fields):
        (tmp_path / "event.json").write_text(json.dumps({"pull_request": forge.open(*labels, **fields)}))
        return project.run("release", "check", code=code).text

    return run


def test_exactly_one_intent(check):
    assert "a minor release" in check("Minor", "pi")
    assert "add one of major, minor, patch, no-release" in check("bug", code=1)
    assert "#3: the labels minor, patch ask for different" in check("minor", "patch", code=1)
    assert "keep one" in check("minor", "no-release", code=1)
    assert "no release" in check("no-release", body=None)
    assert "no release" in check("major", "minor", body="", user="dependabot[bot]")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (None, "is empty"),
        (" \r\n<!-- later -->\r\n", "is empty"),
        ("## Added\n\n-\n\n## Fixed\n\nN/A\n\n---", "is empty"),
        ("For reviewers.\n\n## Release notes\n\n## Testing\n\nRan it.", "is empty"),
        (TEMPLATE, "untouched template"),
        (TEMPLATE.replace("[ ]", "[X]").replace("\n", " \r\n"), "untouched template"),
        ("TBD", "placeholder 'TBD'"),
        ("Faster.\n\n- **todo**", "placeholder"),
        ("Faster.\nTODO: say by how much", "placeholder"),
        ("<describe the change>", "placeholder"),
        ("Lorem ipsum dolor.", "placeholder"),
    ],
)
def test_a_description_that_would_not_do(check, body, cause):
    assert cause in check("patch", body=body, code=1)


@pytest.mark.parametrize(
    "body",
    [
        TEMPLATE.replace("Describe your change\nfor our users.", "Installs are faster."),
        "Lint now reports a TODO in a skill.",
        "Write this:\n\n```\nTODO\n```",
        "## Release notes\n\nFaster.\n\n## For reviewers\n\nTODO: more tests",
        "更快了。",
    ],
)
def test_a_description_that_does(check, body):
    assert "Ready to merge" in check("patch", body=body)


@pytest.mark.parametrize(
    ("text", "cause"), [("{", "is not valid JSON"), ('{"pull_request": {}}', "pull_request: needs `number`")]
)
def test_an_event_that_cannot_be_read(project, check, tmp_path, text, cause):
    (tmp_path / "event.json").write_text(text)
    assert f"event.json: {cause}" in project.refuses("release", "check", code=2)


def test_by_number_and_by_hand(project, forge):
    forge.open("major")
    assert project.run("release", "check", "--pull", "1", "--json").json == {"ok": True, "intent": "major"}
    assert "404" in project.refuses("release", "check", "--pull", "2")
    project.write({"text.md": "\ufeffTODO\r\n"})
    assert "placeholder" in project.refuses(
        "release", "check", "--labels", "patch", "--description", "text.md"
    )
    assert "--pull N" in project.refuses("release", "check", code=2)
