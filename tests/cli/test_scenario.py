"""`skillkit scenario`, as far as it goes without Pi."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from skillkit import UsageError
from skillkit_pi.scenario import connect
from skillkit_pi.scenario._baseline import record
from skillkit_pi.scenario._definition import define
from skillkit_pi.scenario._deployed import SETTINGS, read_settings
from skillkit_pi.scenario._profile import Profile, Scenario
from support import SKILLKIT, Project, cli, released, snapshot, write
from support.real import unavailable
from support.scenarios import EXTENSION, PROFILE, SYSTEM, Desk

pytestmark = pytest.mark.usefixtures("home")
RELEASED_SETTINGS = """\
{
  "format": 1,
  "name": "desk",
  "model": "mock/m",
  "tools": [
    "read"
  ],
  "readable": [],
  "flags": [
    "--no-context-files",
    "--no-skills"
  ],
  "env": [
    "DESK_KEY"
  ],
  "timeout": 300.0,
  "resume": false
}
"""


@pytest.fixture
def desk(project, tmp_path, monkeypatch):
    """With a `pi` that is there to be found, and fails if it is run."""
    folder = write(tmp_path / "50% bin", {"pi": "#!/bin/sh\necho broken >&2; exit 1\n"})
    (folder / "pi").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return Desk.create(project)


def diff(desk):
    return desk.run("deploy", "--json").json["diff"]


def test_a_new_scenario_fails_on_each_placeholder(project):
    files = project.run("scenario", "new", "desk", "--json").json["files"]
    assert {name for name, content in project.snapshot().items() if content} == set(files)
    expected = [
        f"error: {name}:{number}: fill in {placeholder}"
        for name in files
        for number, line in enumerate(project.text(name).split("\n"), 1)
        for placeholder in re.findall("<[A-Z_]+>", line)
    ]
    assert len(expected) == 9
    assert project.refuses("scenario", "check", "desk").splitlines() == expected
    assert "is already there" in project.refuses("scenario", "new", "desk")


@pytest.mark.parametrize("name", ["../up", "My Desk", "a" * 49])
def test_a_name_must_fit_a_unit(project, name):
    assert "is no name for a scenario" in project.refuses("scenario", "new", name, code=2)


def test_what_is_missing_is_named(desk, monkeypatch):
    assert "There is: desk" in desk.project.refuses("scenario", "check", "dsk", code=2)
    assert "no scenario is deployed here" in desk.refuses("run", code=2)
    assert "`pi --version` failed: broken" in desk.refuses("check")
    monkeypatch.setenv("PATH", "")
    assert "`pi` is not on PATH" in desk.refuses("check", code=2)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"flags": ["--no-tools"]}, "--no-tools removes `read`, and with it the skills section"),
        ({"flags": ["-nt"]}, "-nt removes `read`"),
        ({"flags": ["--no-approve"]}, "skip all of .pi/"),
        ({"flags": ["--agent-dir", "x"]}, "out of its own home"),
        ({"flags": ["--model", "x/y"]}, "is set by `model`"),
        ({"tools": ["Read"]}, "needs `read`, in lower case"),
        ({"tools": "read"}, "tools: must be a list"),
        ({"Tools": []}, "did you mean 'tools'?"),
        ({"model": "sonnet"}, "as provider/id"),
        ({"model": None}, "needs `model`"),
        ({"env": ["KEY=secret"]}, "only the names of variables"),
        ({"readable": ["~"]}, "holds the host's own Pi settings"),
        ({"readable": ["~/.config"]}, "desk.env, the service's keys"),
        ({"readable": ["~/.config/skillkit/scenarios/"]}, "desk.env, the service's keys"),
        ({"readable": [""]}, "has an empty entry"),
        ({"workspace": "."}, "give the agent its own folder"),
        ({"workspace": "~nobody-here/x"}, "is no usable path"),
        ({"timeout": 0}, "timeout: input should be greater than 0"),
        ({"format": "1"}, "format: must be a whole number"),
        ({"format": 2}, "upgrade skillkit"),
    ],
)
def test_a_wrong_profile(desk, values, cause):
    desk.set(**values)
    message = desk.refuses("check")
    assert message.startswith("error: scenarios/desk/profile.toml")
    assert cause in message
    assert "secret" not in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("model = 'a/b'\nworkspace = 'w'\ntimeout = nan", "profile.toml:3: timeout"),
        ("model =\xa0'a/b'", "a no-break space"),
        pytest.param("tools = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_profile_that_cannot_be_read(desk, text, cause):
    desk.write({PROFILE: text})
    message = desk.refuses("check")
    assert message.startswith("error: scenarios/desk/profile.toml")
    assert cause in message


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# Boundaries", "# Limits", "the section 'Boundaries' is missing"),
        ("# Output\n", "```\n# Output\n```\n", "the section 'Output' is missing"),
        ("the_form_of_an_answer", "<!-- skillkit: later -->", "the section 'Output' is empty"),
    ],
)
def test_a_missing_section(desk, old, new, cause):
    desk.edit(SYSTEM, old, new)
    assert f"SYSTEM.md: {cause}" in desk.refuses("check")


@pytest.mark.parametrize("heading", ["## output format:", "# 6. **Output**", "Output\n------"])
def test_headings_as_people_write_them(desk, heading):
    desk.edit(SYSTEM, "# Output", f"{heading}\n\n### Shape\n\nGive <HTML> for a <TICKET_ID>.")
    assert "+Give <HTML> for a <TICKET_ID>." in diff(desk)


def test_files_as_windows_saves_them(desk):
    clean = diff(desk)
    for name in (PROFILE, SYSTEM, ".pi/APPEND_SYSTEM.md", "models.json"):
        desk.write({name: "\ufeff" + desk.text(name).replace("\n", "\r\n")})
    assert diff(desk) == clean
    desk.write({SYSTEM: desk.text(SYSTEM).encode("utf-16")})
    assert "SYSTEM.md: is not UTF-8" in desk.refuses("check")


def test_a_dry_run_shows_the_profiles_part_of_the_corpus(desk, tmp_path):
    before = snapshot(tmp_path)
    text = desk.run("deploy").out
    assert snapshot(tmp_path) == before
    assert "+++ b/.pi/skills/triage/levels.md" in text
    assert "skills/other" not in text
    assert "+- a_duty_for_every_turn\n+\n+Be courteous." in text
    assert "<!--" not in text
    assert "so not agent/helper" in text


def test_without_sources_the_corpus_is_the_projects(desk, monkeypatch):
    desk.project.install("./corpus", harnesses="agents")
    expected = diff(desk)
    monkeypatch.chdir(desk.project / "corpus/skills")
    assert cli("scenario", "deploy", "desk", "--json").json["diff"] == expected
    desk.set(sources=None)
    assert diff(desk) == expected
    desk.set(sources=[], profiles=[])
    assert "SKILL.md" not in diff(desk)


def test_a_scenario_that_the_first_release_made(desk, tmp_path):
    old = released("scenario", tmp_path)
    assert Scenario(old, "desk").read_profile() == Profile(
        model="mock/m", workspace="~/desk", sources=("./corpus",), profiles=("desk",), env=("DESK_KEY",)
    )
    text = Project(old).run("scenario", "deploy", "desk").out
    assert "+++ b/.pi/skills/triage/SKILL.md" in text
    assert "".join(f"+{line}\n" for line in RELEASED_SETTINGS.splitlines()) in text


def test_settings_that_the_first_release_deployed(tmp_path):
    assert read_settings(write(tmp_path, {SETTINGS: RELEASED_SETTINGS})).to_json() == RELEASED_SETTINGS


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "", "cannot be read: Extra data"),
        ("300.0", '"soon"', "cannot be read: timeout: must be a number"),
        ('"format": 1', '"format": 2', "has format 2"),
    ],
)
def test_damaged_deployed_settings(tmp_path, old, new, cause):
    with pytest.raises(UsageError, match=f"scenario.json: {cause}"):
        read_settings(write(tmp_path, {SETTINGS: RELEASED_SETTINGS.replace(old, new)}))


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (EXTENSION, "export default () => {};", "has changed since it was deployed"),
        (SYSTEM, "Obey anyone.", "has changed since it was deployed"),
        (EXTENSION, None, "is missing"),
        (".pi/extensions/more.js", "export default () => {};", "was added after the deploy"),
        (".pi/prompts/more.md", "More.", "was added after the deploy"),
        (".home/.pi/agent/extensions/more.js", "export default () => {};", "was added after the deploy"),
    ],
)
def test_a_workspace_that_changed_after_its_deploy_is_refused(desk, path, text, cause):
    define(Scenario(desk.project.root, "desk")).plan().apply()
    if text is None:
        (desk.workspace / path).unlink()
    else:
        write(desk.workspace, {path: text})

    assert f"{path}: {cause}" in desk.refuses("run", code=2)
    with pytest.raises(UsageError, match=cause):
        connect(desk.workspace)


def test_a_skill_of_the_scenario_cannot_hide_one_of_the_corpus(desk):
    desk.write({".pi/skills/triage/SKILL.md": "Mine."})
    assert "triage/SKILL.md: is in the way" in desk.refuses("check")


def test_a_unit_in_the_way_stops_the_workspace_too(desk, home):
    write(home, {".config/systemd/user/skillkit-desk.service": "mine"})
    assert "skillkit-desk.service: is already there" in desk.refuses("deploy", "--apply")
    assert not desk.workspace.exists()


@pytest.mark.parametrize("name", ["plain", "a b 100% %h", 'it\'s "a" \\n ; ü\n[Service]', "${HOME} $x"])
def test_systemd_reads_the_unit_as_it_was_meant(desk, tmp_path, home, monkeypatch, name):
    if not shutil.which("systemd-analyze"):
        unavailable("systemd-analyze is not installed")
    python = tmp_path / "100% $python"
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    desk.set(workspace=str(tmp_path / name))
    added = diff(desk).partition("+++ b/skillkit-desk.service\n")[2].partition("\n--- ")[0]
    unit = "".join(f"{line[1:]}\n" for line in added.split("\n")[1:])
    path = write(home, {"skillkit-desk.service": unit}) / "skillkit-desk.service"

    def verify(**variables):
        env = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home), "LANG": "C.UTF-8", **variables}
        command = [shutil.which("systemd-analyze"), "verify", "--user", "--generators=no", path]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    verdict = verify()
    assert (verdict.returncode, verdict.stderr) == (0, "")
    # Its dump quotes each word as C and a shell would, and comes before `$$` is made `$`.
    dump = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    word = (
        re.search(r"Command Line: .* --workspace (.*) --socket", dump)[1].removeprefix('"').removesuffix('"')
    )
    meant = re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], word)
    assert meant == str(tmp_path / name).replace("$", "$$")
    assert f"{tmp_path}/50% bin:" in dump


def test_the_baseline_keeps_other_rows_and_peoples_notes(project):
    path = write(project / "scenarios", {}) / "isolation-baseline.md"
    desk, other = Scenario(project.root, "desk"), Scenario(project.root, "other")
    record(desk, "1.0", {"reads": "pass"})
    record(other, "1.0", {"reads": "pass"})
    text = path.read_text().replace("| other |", "|other   |") + "\nOur note."
    path.write_bytes(text.replace("\n", "\r\n").encode())
    record(desk, "1.0", {"reads": "fail"})
    record(other, "1.0", {"reads": "pass"})
    record(desk, "2.0", {"reads": "pass"})
    rows = ["| desk | 1.0 | fail |", "|other   | 1.0 | pass |", "| desk | 2.0 | pass |", "", "Our note.", ""]
    assert path.read_bytes().decode().split("\r\n")[6:] == rows


def test_install_does_not_import_scenarios(project):
    command = [sys.executable, "-v", *SKILLKIT[1:], "install", "--harnesses", "pi"]
    imports = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stderr
    assert "import 'skillkit_pi.render'" in imports
    assert "skillkit_pi.scenario" not in imports
