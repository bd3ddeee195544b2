"""`release notes`: by label, by item and by harness."""

import tempfile

from markdown_it import MarkdownIt

from skillkit import Plan
from support import page, skill

CORPUS = {
    "corpus.toml": 'name = "kit"\ndefault_profiles = ["core"]\n[profiles.core]\nskills = ["kept"]\n',
    **skill("kept"),
    **skill("edited"),
    **skill("gone"),
}


def notes(project):
    return project.run("release", "notes").out


def test_changes_are_grouped_by_label(project, forge):
    forge.released("v1.0.0")
    template = {".github/pull_request_template.md": "## Summary\n\n## Checks\n\n- [ ] Tested\n"}
    body = "## Summary\r\n<!-- Say why. -->\r\nUse `<!-- x -->`:\r\n\r\n```sh\r\n# run\r\n```\r\n\r\n## Checks\r\n\r\n- [x] Tested"
    forge.merge("patch", "Pi", title="Fix `a_b`", body=body, files=template)
    forge.merge(
        "major", title="Drop it", body="Private.\n\n## Release notes\n\n- One\n- Two\n\n## Other\n\nPrivate."
    )
    forge.merge("no-release", "pi", title="Tidy")
    forge.merge("major", title="Bump x", body="<details>", user="dependabot[bot]")
    forge.merge(title="Unlabelled", body=None)
    assert notes(project).split("\n\n") == [
        "## Major changes",
        "- **Drop it (#2)**",
        "  - One\n  - Two",
        "## Patch changes",
        "- **Fix `a_b` (#1)**",
        "  #### Summary",
        "  Use `<!-- x -->`:",
        "  ```sh\n  # run\n  ```",
        "## Dependency changes",
        "- Bump x (#4)",
        "## Other changes",
        "- Unlabelled (#5)",
        "## Harnesses",
        "### Pi",
        "- Fix `a_b` (#1)",
        f"[All changes]({forge.url}/acme/kit/compare/v1.0.0...v2.0.0)\n",
    ]


def test_one_pull_request_cannot_garble_the_rest(project, forge):
    forge.merge("minor", title="Allow <b> & **/*.py in [x](y)", body="```\nnever closed")
    forge.merge("minor", title="1. Numbered", body="<!-- never closed")
    forge.merge("patch", title="# Last", body=None)
    html = MarkdownIt().render(notes(project))
    assert "<strong>Allow &lt;b&gt; &amp; **/*.py in [x](y) (#1)</strong>" in html
    assert "1. Numbered (#2)" in html
    assert "<h2>Patch changes</h2>\n<ul>\n<li># Last (#3)</li>" in html


def test_a_corpus_lists_its_items_and_each_harness_says_how_to_install(project, forge):
    forge.merge("minor", files=CORPUS)
    assert "- Added: `skill/edited`, `skill/gone`, `skill/kept`\n" in notes(project)
    forge.released("v0.1.0")
    (project / "skills/gone/SKILL.md").unlink()
    forge.merge("patch", files={"skills/edited/data.txt": "New.", **skill("new")})
    text = notes(project)
    assert "- Added: `skill/new`\n- Changed: `skill/edited`\n- Removed: `skill/gone`\n" in text
    sections = dict(part.split("\n\n", 1) for part in text.split("\n### ")[1:])
    assert list(sections) == [
        "Claude Code",
        "Codex",
        "GitHub Copilot",
        "Cursor",
        "Gemini CLI",
        "OpenCode",
        "Pi",
        "Qwen Code",
    ]
    assert "pi install -l npm:kit-pi@0.1.1\n" in sections["Pi"]
    assert "opencode plugin kit-opencode@0.1.1\n" in sections["OpenCode"]
    assert "claude plugin marketplace add /path/to/my-project-plugins" in sections["Claude Code"]
    assert "`my-project-plugins-0.1.1.tar.gz`" in text
    assert "skillkit-release-" not in text

    forge.merge("patch", files={"skillkit-release.toml": "[corpus]\nnpm = false\nharnesses = ['pi']"})
    assert "/path/to/my-project-plugins/pi" in notes(project)


def test_a_packed_manifest_that_cannot_be_read_is_named(project, forge, monkeypatch, tmp_path):
    forge.merge("minor", files=CORPUS)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    apply = Plan.apply

    def apply_and_damage(plan):
        apply(plan)
        (manifest,) = tmp_path.glob("skillkit-release-*/*/pi/package.json")
        manifest.write_text("{")

    monkeypatch.setattr(Plan, "apply", apply_and_damage)
    assert "my-project-plugins/pi/package.json: is not valid JSON" in project.refuses("release", "notes")


def test_a_broken_corpus_stops_this_release_but_not_the_next(project, forge):
    forge.merge("minor", files={"corpus.toml": "name = kit\n", "rules/a.md": page()})
    message = project.refuses("release", "notes")
    assert "error: corpus.toml:1: is not valid TOML" in message
    forge.released("v0.1.0")
    forge.merge("patch", files={"corpus.toml": ""})
    result = project.run("release", "notes")
    assert "the notes list no items" in result.err
    assert "## Corpus" not in result.out
