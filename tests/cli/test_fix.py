"""`--fix` mends what it names and nothing else; and lint misses nothing that the reference validator finds."""

import difflib
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
import skills_ref
from hypothesis import given
from hypothesis import strategies as st

import skillkit
from skillkit._features.lint import run
from skillkit._features.lint.targets import Target
from skillkit._plugins.registry import Plugins
from support import cli, real_corpus, snapshot, write
from support.linting import HEADER, SKILL, WHEN, headed, lint, pdf, places

CLEAN = headed(HEADER)
BODY = "Body: with  odd   spacing \t\n\n\n---\nkey: no line feed at the end"
REFERENCE = "skills/pdf/references/scans.md"
LINKED = pdf("When a form is scanned, read [scans](references/scans.md).\n")
FILLER = "Text.\n" * 60

# fmt: off
REPAIRS = [
    (SKILL, f"\ufeff{CLEAN}", CLEAN),
    (SKILL, f"\ufeff\n \n{CLEAN}", CLEAN),
    (SKILL, CLEAN.replace("---", "--- \t"), CLEAN),
    (SKILL, CLEAN.replace("\n---", "\n..."), CLEAN),
    (SKILL, CLEAN.replace("name: pdf\n", ""), CLEAN),
    (SKILL, CLEAN.replace("name: pdf", "Name: PDF Tools"), CLEAN),
    (SKILL, CLEAN.replace("name: pdf", "name: pdf\nname: pdf"), CLEAN),
    (SKILL, CLEAN.replace("description", "Description"), CLEAN),
    (SKILL, CLEAN.replace("description: ", "description:"), CLEAN.replace(WHEN, f'"{WHEN}"')),
    (SKILL, headed("name: pdf\n# why\ndescription: Use when: a \"b\"\n  c\n\n# more\nlicense: MIT\n"), headed('name: pdf\n# why\ndescription: "Use when: a \\"b\\" c"\n\n# more\nlicense: MIT\n')),
    (SKILL, headed("name: pdf\ndescription: Use when PR #1 is open\n"), headed('name: pdf\ndescription: "Use when PR #1 is open"\n')),
    (SKILL, headed("name: pdf\ndescription:\n  - Fills.\n  - Use when asked.\n"), headed('name: pdf\ndescription: "Fills. Use when asked."\n')),
    (SKILL, headed(f"{HEADER}metadata:\n\tversion: 1.0 # why\n"), headed(f'{HEADER}metadata:\n  version: "1.0" # why\n')),
    (SKILL, headed(f"{HEADER}allowed-tools: [Read, Grep]\n"), headed(f"{HEADER}allowed-tools:\n- Read\n- Grep\n")),
    ("rules/a.md", "\ufeff" + headed("applyTo: **/*.ts, *.{js,jsx}  # why\n"), "\ufeff" + headed('applyTo: "**/*.ts,*.{js,jsx}"  # why\n')),
    ("rules/a.md", headed("paths: [**/*.ts, docs/**]\n"), headed('paths: ["**/*.ts", "docs/**"]\n')),
    ("rules/a.md", headed("paths:\n  - **/*.ts # one\n  # two\n  - 'a/**'\n"), headed("paths:\n  - \"**/*.ts\" # one\n  # two\n  - 'a/**'\n")),
    ("rules/a.md", headed("always_apply: Yes # why\n"), headed("alwaysApply: true # why\n")),
    ("commands/a.md", headed("description: Go.\nargument-hint: [a] [b]\n"), headed('description: Go.\nargument-hint: "[a] [b]"\n')),
    ("agents/a.md", headed("description: Reviews: code\n"), headed('name: a\ndescription: "Reviews: code"\n')),
]
# fmt: on


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("name", "before", "after"), REPAIRS)
def test_frontmatter_is_repaired(corpus, name, before, after, newline):
    before, after = (text.replace("Body.\n", BODY).replace("\n", newline) for text in (before, after))
    folder = corpus({name: before})
    assert any(finding["fixable"] for finding in lint(folder, "--strict"))
    assert (folder / name).read_bytes() == before.encode()

    assert lint(folder, "--fix", "--strict") == []
    assert (folder / name).read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# Scans\n\nIntro.\n",
            "# Scans\n\nIntro.\n\n## Contents\n\n- [1. `One`](#1-one)\n- [Two \\[b\\]](#two-b)\n\n",
        ),
        ("", "## Contents\n\n- [1. `One`](#1-one)\n- [Two \\[b\\]](#two-b)\n\n"),
        (
            f"# Scans\n{FILLER}",
            f"# Scans\n\n## Contents\n\n- [1. `One`](#1-one)\n- [Two \\[b\\]](#two-b)\n\n{FILLER}",
        ),
        (
            "## Table of Contents\n* Gone\n* Two [b]: a remark\n  * a part\n\nProse.\n",
            "## Contents\n* [1. `One`](#1-one)\n* Two [b]: a remark\n  * a part\n\nProse.\n",
        ),
    ],
)
def test_contents_are_written(corpus, before, after):
    sections = f"## 1. `One`\n\n```\n## Not one\n```\n{FILLER}### Deeper\n## Two [b]\n{FILLER}"
    folder = corpus(LINKED | {REFERENCE: before + sections})
    assert cli("-C", folder, "lint", "--fix", "--json").json["fixed"] == []

    write(folder, {"corpus.toml": '[lint]\npresets = ["style"]\n'})
    assert cli("-C", folder, "lint", "--fix", "--json").json["fixed"] == [REFERENCE]
    assert (folder / REFERENCE).read_text() == after + sections
    assert cli("-C", folder, "lint", "--fix", "--json").json["fixed"] == []


@pytest.mark.parametrize("settings", ['[lint]\nignore = ["frontmatter"]\n', "[lint\n"])
def test_what_may_be_switched_off_is_not_fixed(corpus, settings):
    folder = corpus({SKILL: f"\ufeff{CLEAN}", "corpus.toml": settings})
    before = snapshot(folder)
    lint(folder, "--fix")
    assert snapshot(folder) == before


def test_a_link_stays_a_link_and_a_mode_stays(corpus):
    folder = corpus({"shared/a.md": headed("paths: *.py\n"), "rules/b.md": "Text.\n"})
    (folder / "shared/a.md").chmod(0o640)
    (folder / "rules/a.md").symlink_to("../shared/a.md")

    assert places(folder, "--fix") == []
    assert (folder / "rules/a.md").is_symlink()
    assert (folder / "shared/a.md").stat().st_mode & 0o777 == 0o640


def test_a_real_corpus_only_gains_lines(tmp_path):
    folder = shutil.copytree(real_corpus("cratis"), tmp_path / "cratis")
    result = cli("-C", folder, "lint", "--fix", "--strict", "--json", code=1).json

    assert len(result["fixed"]) == 25
    assert not [found for found in result["findings"] if found["fixable"] or "link to '#" in found["message"]]
    for name in result["fixed"]:
        texts = ((root / name).read_bytes().splitlines() for root in (real_corpus("cratis"), folder))
        steps = difflib.SequenceMatcher(None, *texts, autojunk=False).get_opcodes()
        assert [step[0] for step in steps] == ["equal", "insert", "equal"]


# fmt: off
ODD_NAMES = ["", "name:\n", "name: PDF\n", "name: -pdf\n", "name: pdf_x\n", "name: other\n", "Name: pdf\n", "name:pdf\n", "name: [pdf]\n", "name: !!str pdf\n", "name: &n pdf\n", "name: pdf\t\n", "name:\tpdf\n", "name: pdf # why\n", "name: pdf#x\n", 'name: "pdf #x"\n', "name: pdf\nname: pdf\n", " name: pdf\n", "name:\n  - pdf\n", "'name': pdf\n", "name: |\n  pdf\n"]
ODD_DESCRIPTIONS = [f"description:{value}\n" for value in ("", ' ""', " Use when: x", " Use when a #1", " Use when a\n  b: c", " Use when a\n\n  b", " Use when a\n  # why\n  b", ' "Use when a --- b"', " Use when a\tb", ' "Use when a\tb"', " [Use when a]", " {Use when: a}", " *Use* when a", " `a` when", " 'Use' when a", ' "Use when \\d"', " Use when \x85a", " Use when \u2028 a", " Use when \x7f", f" >\n  Use when {'x' * 1015}", f" Use when {'x' * 1016}", " >\n\tUse when a", "\n  - Use when a", "\n  when: a", " 12", " - Use when a", " >-\n  Use when a\n  ---\n  b")] + [""]
ODD_FIELDS = ["version: 1\n", "template: true\n", "languages:\n- go\n", "paths: *.py\n", "License: MIT\n", "license: MIT # why\n", "license:\n", "allowed_tools: Read\n", "allowed-tools: []\n", "allowed-tools: [Read,\n  Grep]\n", "allowed-tools:\n  - Read\n", "allowed-tools:\n  a:\n    b: c\nmetadata:\n    a: b\n", "compatibility:\n  - a\n", f"compatibility: {'x' * 501}\n", "metadata: {}\n", "metadata: {a: 1}\n", "metadata: text\n", "metadata:\n", "metadata:\n  a: b\n  a: b\n", "metadata:\n\ta: b\n", "metadata:\n  a:b\n", "metadata:\n  a: *b\n", "metadata:\n  a: &x b\n  c: *x\n", "metadata:\n  hint-paths: **/*.py\n", "<<:\n  license: MIT\n", "# a --- b\n", "\t\n", "\t# why\n", "? license\n: MIT\n"]
FRAMES = ["---\n{}---\n", "\ufeff---\n{}---\n", "\n---\n{}---\n", " ---\n{}---\n", "---\t\n{}--- \n", "---\n{}...\n", "---\n{}", "{}", "----\n{}---\n", "--- # why\n{}---\n"]
# fmt: on
NAME, DESCRIPTION = HEADER.splitlines(keepends=True)
ONE_ODDITY = [
    *(FRAMES[0].format(name + DESCRIPTION) for name in ODD_NAMES),
    *(FRAMES[0].format(NAME + description) for description in ODD_DESCRIPTIONS),
    *(FRAMES[0].format(HEADER + field) for field in ODD_FIELDS),
    *(frame.format(HEADER) for frame in FRAMES),
    f"---\n{{name: pdf, description: {WHEN}}}\n---\n",
    f"---\n{HEADER}license: MIT\nLicense: MIT\n---\n",
    f"---\n{HEADER}metadata:\n  a: &x b\n  c: &x d\n---\n",
    "---\ndescription: Use when \u2028 a\nName: PDF\n---\n",
    f"---\n  {NAME}  {DESCRIPTION}---\n",
    *(f"---\n{NAME}description: >\n  Use when a\n{blank}\n---\n" for blank in ("\t", " \t", "  \t")),
]
ODDITIES = st.builds(
    lambda frame, *parts: frame.format("".join(parts)),
    st.just(FRAMES[0]) | st.sampled_from(FRAMES),
    st.just(NAME) | st.sampled_from(ODD_NAMES),
    st.just(DESCRIPTION) | st.sampled_from(ODD_DESCRIPTIONS),
    st.just("") | st.sampled_from(ODD_FIELDS),
)
PLUGINS = Plugins()


def is_rejected(folder):
    try:
        return bool(skills_ref.validate(folder / "skills/pdf"))
    except Exception:  # it has no answer for some characters
        return True


def as_installed(folder):
    """`--fix` quotes a number in `metadata`, which is the one change of meaning that it makes."""
    try:
        (item,) = skillkit.load(folder).items
    except skillkit.SkillkitError:
        return None
    metadata = {key: str(value) for key, value in item.extra.get("metadata", {}).items()}
    return replace(
        item, extra={k.lower().replace("_", "-"): v for k, v in item.extra.items()} | {"metadata": metadata}
    )


def check_skill(header):
    """Returns whether the validator rejects it."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = write(Path(scratch).resolve(), {SKILL: header + "\nBody.\n"})
        targets, meaning, was_rejected = [Target(folder, folder)], as_installed(folder), is_rejected(folder)
        for fix in (False, True):
            findings = run.lint(targets, PLUGINS, fix=fix, strict=True).findings
            refusals = [
                found for found in findings if found.severity == "error" or found.code == "skill-extension"
            ]
            assert refusals or not is_rejected(folder), (header, fix)
        assert not any(finding.edit for finding in findings), header
        assert meaning is None or as_installed(folder) == meaning, header
        return was_rejected


def test_the_reference_validator_rejects_nothing_that_we_pass():
    assert 50 < sum(map(check_skill, ONE_ODDITY)) < len(ONE_ODDITY)


@given(ODDITIES)
def test_fixing_settles_and_keeps_the_meaning(header):
    check_skill(header)
