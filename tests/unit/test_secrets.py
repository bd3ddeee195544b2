"""Hiding secrets, with the installed engine. Every value here is made up."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import urllib.parse

import pytest

from support import write
from support.engine import Engine

pytestmark = pytest.mark.usefixtures("home")
PYTHONS = [sys.executable, *filter(None, [os.environ.get("SKILLKIT_OLDEST_PYTHON")])]
VALUE = "Zq7-madeUp_v4lue"
ODD = "p@ss w/o\"rd\\é#9'&x"
LINE = "TUlJQ2R3SUJBREFOQmdrcWhraUc5dzBC"


@pytest.fixture(params=PYTHONS, ids=["current", "oldest"][: len(PYTHONS)])
def engine(request, project):
    files = '["secret*", "!secret.example", "~/.keys/*"]'
    project.write({"skillkit.toml": f'sources = []\n[secrets]\nfiles = {files}\nvariables = ["*_token"]\n'})
    project.install(harnesses="pi,claude,cursor")
    return Engine(project, request.param)


def shown(engine, text):
    event = {"kind": "after_tool", "cwd": str(engine.project.root), "result": [text]}
    return json.loads(engine.raw(json.dumps(event)).stdout).get("result", [text])[0]


FORMATS = [
    *(f"K={VALUE}", f"export K = '{VALUE}'  # note", f'K="{VALUE}"', f"K={VALUE} # note", f"# K={VALUE}"),
    *(f"\ufeffK={VALUE}\r\nB=1\r\n", f'K="first line\n{VALUE}"\nB=1', f'K="first\\n{VALUE}"', f"K=`{VALUE}`"),
    *(f'{{"a": {{"K": "{VALUE}"}}}}', f'[{{"K": ["{VALUE}"]}}]', f'{{\n // note\n "K": "{VALUE}",\n}}'),
    *(f"a:\n  K: {VALUE}", f"K: '{VALUE}'", f"K: |\n  {VALUE}\n", f"K:\n  - {VALUE}", f"K: [x, {VALUE}]"),
    *(f"K: &name {VALUE}", f'[a]\nK = "{VALUE}"', f'K = ["x", "{VALUE}"]', f"K = '''\n{VALUE}\n'''"),
    *(f'K = {{ inner = "{VALUE}" }}', f"[a]\nK = {VALUE} ; note", f"K=postgres://me:{VALUE}@host/db"),
    *(f"K=Server=x;Password={VALUE};", f"K=Bearer {VALUE}", f"//host/:K={VALUE}"),
]


def test_each_format_gives_its_value_under_its_key(engine, project):
    project.write({f"d/secret{n}": text.replace(VALUE, f"{VALUE}{n}x") for n, text in enumerate(FORMATS)})
    lines = shown(engine, "\n".join(f"<{VALUE}{n}x>" for n in range(len(FORMATS)))).split("\n")
    assert dict(zip(FORMATS, lines, strict=True)) == dict.fromkeys(FORMATS, "<[secret:K]>")


def test_files_without_keys(engine, project, home):
    pem = f"-----BEGIN PRIVATE KEY-----\n{LINE}\n{LINE[::-1]}==\n-----END PRIVATE KEY-----\n"
    project.write(
        {"secret.pem": pem, "secret.txt": f"{VALUE}==\n", "secret.utf16": "K=utf-16-value".encode("utf-16")}
    )
    write(home, {".keys/netrc": "machine host login me password netrc-value\n"})
    text = shown(engine, f"{pem} {json.dumps(pem)} {VALUE}== utf-16-value netrc-value")
    assert [part for part in (LINE, LINE[::-1], VALUE, "-value") if part in text] == []
    assert "-----BEGIN PRIVATE KEY-----\n[secret:secret.pem]" in text


def test_a_value_is_found_however_it_is_escaped(engine, project):
    project.write({"secret.json": json.dumps({"K": ODD})})
    once = [ODD, json.dumps(ODD)[1:-1], json.dumps(ODD, ensure_ascii=False)[1:-1].replace("/", "\\/")]
    once += [urllib.parse.quote(ODD), urllib.parse.quote_plus(ODD), repr(ODD)[1:-1]]
    spellings = [*once, json.dumps(once[1])[1:-1], urllib.parse.quote(once[4]), ODD.replace("'", "'\\''")]
    assert shown(engine, " ".join(spellings)).split() == ["[secret:K]"] * len(spellings)


def test_trivial_values_and_examples_stay(engine, project):
    trivial = (
        "A=true\nPORT=3000\nENV=development\nURL=http://localhost:3000\nDB_PASSWORD=postgres\nB=\nPIN=1234\n"
    )
    project.write(
        {"secret": f"{trivial}# See: the manual for more\nMY_PASS=hunter\n", "secret.example": f"K={VALUE}"}
    )
    text = f"{trivial}the manual for more {VALUE} hunters"
    assert shown(engine, f"{text} hunter") == f"{text} [secret:MY_PASS]"


def test_new_files_changed_values_and_variables_count_at_once(engine, project, monkeypatch):
    project.write({"a/b/keep": ""})
    for folder in (project.root, project / "a", project / "a/b"):
        os.utime(folder, (1e9, 1e9))
    assert shown(engine, VALUE) == VALUE
    project.write({"a/b/secret": f"K={VALUE}"})
    assert shown(engine, VALUE) == "[secret:K]"
    project.write({"a/b/secret": "K=another-value"})
    monkeypatch.setenv("MY_TOKEN", "from-the-environment")
    assert shown(engine, "another-value from-the-environment") == "[secret:K] [secret:MY_TOKEN]"


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        *(
            (text, True)
            for text in (
                "cat secret",
                "cd d && head -1 ../secret",
                "grep K secret",
                "cat ~/.keys/a",
                "cat link",
            )
        ),
        *(
            (text, False)
            for text in (". ./secret && run", "env $(cat secret) run", "cat secret.example", "ls -l secret")
        ),
        ("echo 'K=[secret:K]' > other", True),
        ("echo '[secret:unknown]' > other", False),
    ],
)
def test_what_is_denied(command, is_denied, engine, project, home):
    project.write({"secret": f"K={VALUE}", "secret.example": "", "d/x": ""})
    write(home, {".keys/a": "token-of-mine"})
    (project / "link").symlink_to("secret")
    reason = engine("before_tool", command=command)
    assert bool(reason) == is_denied
    assert VALUE not in reason
    assert "token-of-mine" not in reason


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"secret": "K=x\n" * 300_000}, "too large"),
        ({".skillkit/managed/secrets.json": "{"}, "JSONDecodeError"),
    ],
)
def test_output_is_withheld_with_the_cause(files, cause, engine, project):
    project.write(files)
    text = shown(engine, "harmless")
    assert "withheld" in text
    assert cause in text
    assert cause in project.text(".skillkit/state/failures.jsonl")


def test_a_broken_index_does_not_stop_the_hiding(engine, project):
    project.write({"secret": f"K={VALUE}", ".skillkit/managed/index.json": ""})
    assert shown(engine, f"a {VALUE}") == "a [secret:K]"


def test_cursor_gets_an_mcp_tools_output_replaced(engine, project):
    project.write({"secret": f"K={VALUE}"})
    payload = {
        "hook_event_name": "postToolUse",
        "tool_name": "MCP:get",
        "tool_output": json.dumps({"a": VALUE}),
    }
    answer = json.loads(engine.raw(json.dumps(payload), "cursor").stdout)
    assert answer == {"updated_mcp_tool_output": {"a": "[secret:K]"}}


@pytest.mark.parametrize("shell", [name for name in ("bash", "zsh") if shutil.which(name)])
def test_the_shells_filter_keeps_the_exit_code_and_all_other_bytes(
    shell, engine, project, tmp_path, monkeypatch
):
    project.write({"secret": f"K={VALUE}"})
    monkeypatch.setenv("CLAUDE_ENV_FILE", str(setup := tmp_path / "setup.sh"))
    engine.raw(json.dumps({"hook_event_name": "SessionStart", "cwd": str(project.root)}), "claude")
    halves = f"printf {VALUE[:5]}; sleep 0.2; printf {VALUE[5:]} >&2"
    command = f". {shlex.quote(str(setup))} && printf '\\377\\n'; {halves}; wait; exit 9"

    done = subprocess.run([shell, "-c", command], cwd=project.root, capture_output=True)

    assert (done.returncode, done.stdout, done.stderr) == (9, b"\xff\n[secret:K]", b"")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "needs `files` or `variables`"),
        ('files = ["!a"]', "every file"),
        ('variables = ["A=1"]', "the names"),
    ],
)
def test_a_wrong_table_is_refused(table, cause, project):
    project.write({"skillkit.toml": f"sources = []\n[secrets]\n{table}\n"})
    message = project.refuses("install")
    assert "skillkit.toml:2" in message
    assert cause in message


def test_one_tables_exception_does_not_open_anothers_file(engine, project):
    project.write(
        {"secret.example": f"K={VALUE}", ".skillkit/corpus.toml": '[secrets]\nfiles = "*.example"\n'}
    )
    project.run("install")
    assert shown(engine, VALUE) == "[secret:K]"
