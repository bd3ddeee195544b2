"""What the reader makes of commands in each shell. In the tables, `<` is a read, `>` a write, `-` a removal."""

import os
import random

import pytest

from skillkit_runtime.paths import absolute, inside
from skillkit_runtime.shell import effects_of, language_of
from skillkit_runtime.shell.effects import MAX_STEPS
from support import commit, git, write

FILES = dict.fromkeys(["vendor/a.c", "vendor/lib/b.c", "src/m.py", ".env"], "a\n")
DIFF = "--- a/vendor/a.c\n+++ b/vendor/a.c\n@@ -1 +1 @@\n-a\n+b\n--- a/.env\n+++ /dev/null\n"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "root", {**FILES, "fix.diff": DIFF})


def summary(command, root, **options):
    effects = effects_of(command, str(root), **options)
    marked = {"<": effects.reads, ">": effects.writes, "-": effects.removes}
    named = ((mark, inside(str(root), path)) for mark, paths in marked.items() for path in paths)
    return " ".join(dict.fromkeys(f"{mark}{name or '.'}" for mark, name in named if name is not None))


POSIX = {
    "(cd src && make) && echo x > vendor/a.c": ">vendor/a.c",
    "sed -ri s/a/b/ vendor/a.c": ">vendor/a.c",
    "(cd vendor && ls); echo x > notes.txt": ">notes.txt",
    "cd vendor | cat; touch x": ">x",
    "cd vendor; cd ../src; cd -; touch x": ">vendor/x",
    "pushd vendor; touch x; popd; touch y": ">vendor/x >y",
    "cd typo; rm -r vendor": "-vendor",
    "git clone url new; cd new; rm -r vendor": "-new/vendor",
    'cd "$(mktemp -d)" && rm -r vendor': "",
    "{ cd vendor; ls; } > list": ">list",
    "((cd vendor; touch x); touch y)": ">vendor/x >y",
    "echo $((1 > 2)) '>' a \\> b >&2 2>&-": "",
    'echo x > "vendor/$(date).log"; rm "$NOT_SET/x"': ">vendor/*.log",
    'export D=vendor; rm "${D:?}/a.c"': "-vendor/a.c",
    'clean() { rm "$@"; }; unused() { rm .env; }; clean vendor/a.c src/m.py': "-vendor/a.c -src/m.py",
    "echo `rm .env`; eval 'cd src'; touch x": ">src/x -.env",
    "sudo -u me env -C vendor A=1 nohup /bin/rm a.c": "-vendor/a.c",
    "time -p (rm .env); command -v rm vendor": "-.env",
    "sh -c 'rm \"$1\"' _ .env; sh -x check.sh vendor": "-.env",
    "grep -rl a vendor | xargs sed -i s/a/b/": ">vendor/*",
    "find vendor -type f | grep a | xargs rm": "-vendor/*",
    "echo rm .env | xargs": "",
    "find vendor -mtime +1 -delete": "-vendor/*",
    "find . -name '*.pyc' -delete": "",
    "rm $(ls vendor/*.c) 'src/*'": "-vendor/a.c -src/*",
    "sed -i '' s/a/b/ .env; perl -pi -e s/a/b/ src/m.py": ">.env >src/m.py",
    "awk -i inplace 1 .env; yq -i .a=1 src/m.py": ">.env >src/m.py",
    "ln -sf ../.env vendor; chmod -x src/m.py": ">vendor/.env >src/m.py",
    "rsync -a src/ vendor; rsync -a src host:vendor": ">vendor/m.py",
    "curl -fsSLo vendor/x u; wget -P src https://example.invalid/y": ">vendor/x >src/y",
    "tar xzf a.tgz -C vendor; unzip a.zip -d src; tar tf a.tgz": ">vendor/* >src/*",
    "patch -p1 < fix.diff": "<fix.diff >vendor/a.c -.env",
    "apply_patch <<'E'\n*** Begin Patch\n*** Update File: vendor/a.c\nE": ">vendor/a.c",
    "git commit -m \"$(cat <<'E'\nDon't rm .env :)\nE\n)\" && touch x": ">x",
    "cat <<E\r\nrm .env\r\nE\r\ntouch x\r\n": ">x",
    "cat <<E |\nrm .env\nE\nsh": "-.env",
    "head -n 5 .env; tail -fc 9 src/m.py; less +G vendor/a.c": "<.env <src/m.py <vendor/a.c",
    "grep -A 2 -ie .env src/m.py; grep -qr a vendor; ls .env": "<src/m.py",
    "grep -rn KEY; rg -g '*.c' KEY vendor; echo | rg KEY": "<. <vendor",
    "awk -F= -v a=1 '{print $1}' b=2 .env; sed -ne 1p src/m.py": "<.env <src/m.py",
    "source .env; . src/m.py; python < vendor/a.c": "<.env <src/m.py <vendor/a.c",
    'echo "$(< .env)"; diff <(cat src/m.py) vendor/a.c': "<.env <src/m.py <vendor/a.c",
    "cat .e{nv,x} */*.py; jq -r . vendor/a.c": "<.env <.ex <src/m.py <vendor/a.c",
    "pwsh -NoProfile -Command 'Remove-Item vendor\\a.c'": "-vendor/a.c",
}
POWERSHELL = {
    r"echo x > vendor\v.py": ">vendor/v.py",
    r"'x' >> .\a 2>&1; foo *> b 2> $null": ">a >b",
    r"Set-Content vendor\a.c 'src\m.py'": ">vendor/a.c",
    r"set-content -Value x -Enc utf8 -PATH:vendor\a.c": ">vendor/a.c",
    r"'x' | Out-File -Append -FilePath 'my docs\it''s'": ">my docs/it's",
    r"(Get-Content src\m.py -Raw) -replace 'a','b' | Set-Content -NoNewline vendor\a.c": "<src/m.py >vendor/a.c",
    "@'\nit's; Remove-Item .env\n'@ | Add-Content x": ">x",
    "Remove-Item -Recurse `\n  -Force vendor, src # .env": "-vendor -src",
    r"rm -r -fo vendor\*.C; Remove-Item src -WhatIf": "-vendor/a.c",
    r"Remove-Item vendor -Recurse -Include b.*": "-vendor/lib/b.c",
    r"Remove-Item -LiteralPath 'vendor\*' <# rm .env #>": "-vendor/*",
    r"Copy-Item src\m.py vendor; cp -Destination x -Path .env": ">vendor/m.py >x",
    r"Move-Item vendor\a.c src": ">src/a.c -vendor/a.c",
    r"Rename-Item vendor\a.c -NewName z.c": ">vendor/z.c -vendor/a.c",
    r"New-Item -ItemType Directory d; ni -Path d -Name f; copy .env d": ">d/f >d/.env",
    r"Push-Location vendor; del a.c; Pop-Location; (cd src); sc x 1": ">src/x -vendor/a.c",
    r"Get-ChildItem vendor -Recurse -Filter *.c | Remove-Item": "-vendor/a.c -vendor/lib/b.c",
    r"gci src | ForEach-Object { Clear-Content $_.FullName }": ">src/m.py",
    r"foreach ($f in 'a', 'b') { Set-Content $f x }": ">a >b",
    r"$p = Join-Path $PWD 'vendor\a.c'; if (Test-Path $p) { Remove-Item $p }": "-vendor/a.c",
    r'$d = "vendor"; [System.IO.File]::WriteAllText("$d\a.c", "x")': ">vendor/a.c",
    r"iwr https://example.invalid -OutFile vendor\x; Expand-Archive a.zip -DestinationPath src": ">vendor/x >src/*",
    r"Get-Content -Tail 5 .env; type src\m.py; sls KEY vendor\*.c": "<.env <src/m.py <vendor/a.c",
    r"gci src | Select-String KEY; echo .env | Select-String KEY": "<src/m.py",
    r"Write-Host 'Remove-Item .env > x'; Test-Path vendor": "",
    r"& 'C:\Program Files\Git\git.exe' rm vendor\a.c": "-vendor/a.c",
    r"cmd /c del /q vendor\a.c; bash -c 'rm src/*.py'": "-vendor/a.c -src/m.py",
}
CMD = {
    r"echo x>vendor\v.py 2>nul & echo a ^> b": ">vendor/v.py",
    r"del /f /q vendor\*.c && rd /s /q src": "-vendor/a.c -src",
    r"del /s b.c": "-b.c -vendor/lib/b.c",
    r'cd /d vendor & copy /y ..\.env "my file"': ">vendor/my file",
    r"move vendor\a.c src & ren .env e": ">src/a.c >e -vendor/a.c -.env",
    r"if exist .env (del .env) else (type nul > x)": ">x -.env",
    r"set D=vendor& @type %D%\a.c & findstr /i KEY .env": "<vendor/a.c <.env",
    r"xcopy /e src vendor & copy nul x & rem del .env": ">vendor/m.py >x",
}
GIT = {
    "git rm -rf vendor; git rm --cached .env": "-vendor",
    "git rm '*.c'": "-*.c -vendor/a.c -vendor/lib/b.c",
    "git -C vendor -c a=b mv a.c lib": ">vendor/lib/a.c -vendor/a.c",
    "git restore vendor/a.c; git restore --staged .env": ">vendor/a.c",
    "git checkout .": ">src/m.py",
    "git checkout HEAD -- vendor": "",
    "git checkout HEAD~1 vendor": ">vendor/a.c",
    "git restore -s HEAD~1 .": ">src/m.py >vendor/a.c",
    "git checkout main; git checkout -b vendor; git add vendor; git diff vendor": "",
    "git clean -f; git clean -ndx": "-vendor/new.c",
    "git clean -fd": "-fresh/x -vendor/new.c",
    "git clean -fdX": "-built.o",
    "git apply fix.diff; git apply --check other.diff": ">vendor/a.c -.env",
    "git ls-files vendor | xargs rm": "-vendor/a.c -vendor/lib/b.c",
    'cd src; cd "$(git rev-parse --show-toplevel)"; touch x': ">x",
    "git show HEAD:.env; git blame -L 1,2 src/m.py; git grep a vendor": "<.env <src/m.py <vendor",
}


@pytest.mark.parametrize("command", POSIX)
def test_posix(command, root):
    assert summary(command, root, tool="Shell") == POSIX[command]


@pytest.mark.parametrize("command", POWERSHELL)
def test_powershell(command, root):
    assert summary(command, root, tool="PowerShell") == POWERSHELL[command]


@pytest.mark.parametrize("command", CMD)
def test_cmd(command, root):
    assert summary(f"cmd.exe /c '{command}'", root, tool="PowerShell") == CMD[command]


def test_git(root):
    commit(write(root, {".gitignore": "*.o\n"}))
    commit(write(root, {"vendor/a.c": "second\n"}))
    write(root, dict.fromkeys(["src/m.py", "vendor/new.c", "fresh/x", "built.o"], "edited\n"))
    assert {command: summary(command, root) for command in GIT} == GIT


def test_git_is_not_asked_about_another_repository(root):
    commit(root)
    git(root, "init", "other")
    write(root, {"other/untracked": ""})
    assert summary("git -C other clean -f", root) == ""
    assert summary("git clean -f", root / "other") == "-untracked"


def test_afterwards_the_disk_shows_where_a_folder_went(root):
    (root / "src").rename(root / "moved")
    assert summary("mv src moved", root, is_done=True) == ">moved/m.py -src"
    assert summary("cd vendor && cat a.c", root / "vendor", is_done=True) == "<a.c"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"echo x > vendor\v.py", ">vendor/v.py"),
        (r"Set-Content c:\WORK\app\vendor\v.py x", ">vendor/v.py"),
        ("Remove-Item vendor/v.py -ErrorAction Stop", "-vendor/v.py"),
        ("type .env", "<.env"),
        (r"rd /s /q vendor", "-vendor"),
        ("echo x > /c/work/app/vendor/v.py; rm /d/work/app/x", ">vendor/v.py"),
        ("cd /cygdrive/c/work/app/vendor && rm v.py 'C:\\work\\app\\x'", "-vendor/v.py -x"),
        ("(cd vendor && ls); echo x > notes.txt", ">notes.txt"),
        ("cat > a.ps1 <<'E'\nRemove-Item vendor\\v.py\nE", ">a.ps1"),
    ],
)
def test_on_windows_a_tool_called_bash_may_run_any_shell(command, expected):
    assert summary(command, r"C:\work\app", tool="Bash") == expected


def test_elsewhere_only_a_cmdlet_shows_powershell():
    commands = ["Set-Content a b", r"echo x > a\b", "add-apt-repository x"]
    assert [language_of(command, "/app", "Bash") for command in commands] == ["powershell", "posix", "posix"]


@pytest.mark.parametrize(
    "path", ["a/b", r"C:\app\a\b", "c:/APP/a/b", "/c/app/a/b", r"\\?\C:\app\a\b", r"\app\a\b"]
)
def test_windows_has_many_names_for_a_file(path):
    assert inside(r"C:\app", absolute(r"C:\app", path)) == "a/b"


SLOW = {
    "braces": "touch " + "{a,b}" * 200,
    "nested braces": "touch " + "{a," * 5000 + "}" * 5000,
    "sequence": "touch {1..999999999999}{1..999999999999}",
    "glob": "touch " + "*/../" * 100 + "*",
    "stars": "touch " + "*a" * 100 + "b",
    "subshells": "( " * 5000 + ")" * 5000,
    "substitutions": "echo " + '"$(echo ' * 2000 + ')"' * 2000,
    "arithmetic": "((" * 2000 + "))" * 2000,
    "loops": "for a in {1..99}; do " * 10 + "echo $a;" + " done;" * 10,
    "doubling": "a=xx;" + "a=$a$a;" * 200 + "echo $a",
    "recursion": "f() { f; f; }; f",
    "eval": "a='eval $a; eval $a'; eval $a",
    "wrappers": "env " * 5000 + "true",
    "xargs": "echo {1..999} | " + "xargs -I a " * 30 + "echo aaaaaaaa",
    "copies": "cp -r src d;" + "cp -r d d/a; cp -r d d/b;" * 40 + "true",
    "folders": "(" + "cd a && " * 2000 + "true)",
    "find": "find . " + "! " * 5000 + "-delete -name x",
    "blocks": "pwsh -c '" + "$({" * 3000 + "'",
    "powershell doubling": 'pwsh -c \'$a="xx";' + '$a="$a$a";' * 200 + "'",
}


@pytest.mark.parametrize("name", SLOW)
def test_input_that_is_built_to_be_slow_hides_nothing_after_it(name, root):
    effects = effects_of(f"{SLOW[name]}\nrm .env", str(root))
    assert effects.removes[-1] == str(root / ".env")
    assert len(effects.writes) < MAX_STEPS


@pytest.mark.parametrize(("tool", "samples"), [("", POSIX), ("pwsh", POWERSHELL), ("cmd", CMD), ("", GIT)])
def test_a_garbled_command_still_gives_absolute_paths(tool, samples, root, monkeypatch):
    listdir = os.listdir  # a garbled path may well be `/`, and only the test's own files are to be listed
    monkeypatch.setattr(os, "listdir", lambda path: [] if inside(str(root), path) is None else listdir(path))
    choose = random.Random(0)
    for _ in range(int(os.environ.get("SKILLKIT_SHELL_SEEDS", "8")) * 100):
        texts = choose.choices(list(samples), k=3)
        command = "".join(text[slice(*sorted(choose.choices(range(-3, 60), k=2)))] for text in texts)
        command = choose.choice(texts)[: choose.randrange(40)] + command
        effects = effects_of(f"cmd /c '{command}'" if tool == "cmd" else command, str(root), tool=tool)
        assert all(map(os.path.isabs, effects.reads + effects.writes + effects.removes)), command
