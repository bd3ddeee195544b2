"""What the probe works out or refuses before it starts a harness."""

import re

import pytest

from skillkit._features.doctor.regex_samples import sample_text


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--against", None, "cannot be read"),
        ("--against", "{", "is not valid JSON"),
        ("--against", '{"format": 2}', "upgrade skillkit"),
        ("--against", '{"format": 1, "probed": {"pi": {}}}', "needs `version`"),
        ("--save", '{"name": "my-package"}', "replaces only a file that it wrote"),
    ],
)
def test_a_file_that_is_no_saved_probe_is_refused(project, option, text, cause):
    project.write({"file.json": text} if text else {})

    said = project.refuses("doctor", "--probe", option, "file.json", code=2)

    assert "file.json" in said
    assert cause in said


def test_a_place_that_cannot_be_saved_to_is_refused(project):
    assert "its folder does not exist" in project.refuses("doctor", "--save", "no/file.json", code=2)
    assert "not with --show" in project.refuses("doctor", "--show", "pi", "--save", "file.json", code=2)


@pytest.mark.parametrize(
    "regex",
    [
        r"git\s+push\b.*--force",
        r"(?i)^\s*(?:npm|yarn) (publish|unpublish)$",
        r"\bcurl\b[^|]*\|\s*(ba)?sh",
        r"Code generated .* DO NOT EDIT\.",
        r"[A-Z]{3}-\d{2,}(?!x)",
        r"\bTODO\b.*\bnow\b",
    ],
)
def test_a_text_is_found_for_a_usual_expression(regex):
    assert re.search(regex, sample_text(regex))


@pytest.mark.parametrize("regex", [r"a(?!b)b", r"(\w+) \1", "^$"])
def test_no_text_is_given_that_does_not_fit(regex):
    assert sample_text(regex) is None
