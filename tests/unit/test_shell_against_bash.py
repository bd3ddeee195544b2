"""Generated commands run in real bash, in a scratch folder. What changed must be what the reader predicted."""

import os
import posixpath
import random
import shutil
import subprocess
import sys

import pytest

from skillkit_runtime.shell import effects_of
from support import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the commands use GNU's options")

SEEDS = int(os.environ.get("SKILLKIT_SHELL_SEEDS", "4"))
COMMANDS_PER_SEED = 40
# No command removes or moves these, so a `cd` always succeeds and no `..` leaves the scratch folder.
FOLDERS = [".", "src", "vendor", "vendor/lib", "my docs"]
NAMES = ["a.c", "b.c", "c.txt", ".hidden.c", "old/x.c", "old/deep/y.txt"]
PATTERNS = ["*.c", "?.txt", "[ab].c", "[!a].*", "{a,b}.c", "{a.c,*.txt}", "{a..b}.c", "o*/*.c", ".h*"]
NEW = ["new.c", "new{1..3}.c", "n{a,b{1,2}}.txt", "'{x,y}'", "new\\ one"]
FILE_COMMANDS = [
    "echo x > {file}",
    "echo 'a > b; rm c.txt' >>{file} 2>&1",
    "echo x &> {file}",
    "2>{file} true",
    "cat {files} >| {folder}/joined",
    "cat > {file} <<'END'\nrm {file}\n$(rm {file})\nEND\ntrue",
    "cat <<-END >> {file}\n\t$(touch {new})\n\tEND\ntrue",
    "bash <<'END'\ntouch {new}\nEND\ntrue",
    "echo x | {wrapper} tee -a {files} {new}",
    "{wrapper} touch -d yesterday {new}",
    "{wrapper} truncate -s 1 {files}",
    "{wrapper} sed {in_place} s/a/b/ {files}",
    "{wrapper} sed -n -e 1p {files}",
    "sed -e s/a/b/ {file} --in-place=.bak",
    "{wrapper} rm -f -- {files}",
    "{wrapper} rm -rf {folder}/old",
    "{wrapper} cp {file} {file}",
    "cp -vt {folder} {files}",
    "cp -r {folder}/old {folder}/copy",
    "cp -R {folder}/old/. {folder}",
    "{wrapper} mv -f {files} {folder}",
    "mv {folder}/old {folder}/moved",
    "mkdir -p {folder}/made && cp {file} {folder}/made",
    "install -m 644 {file} {folder}/installed",
    "dd if={file} of={file} status=none",
    "sort -o {file} {file}",
    "find {folder} -name '*.txt' -delete",
    "find {folder} -maxdepth 1 -type f ! -name 'a*' -exec touch {{}} +",
    "find {folder} -name old -prune -o \\( -name b.c -o -iname 'C.*' \\) -print0 | xargs -0 rm -f",
    "printf '%s\\n' {files} | xargs -I@ cp @ @.orig",
    'for f in {files}; do mv "$f" "${{f%.*}}.renamed"; done',
    'ls {files} | while read -r f; do echo x >> "$f"; done',
    'f={file}; echo x > "$f"',
    'echo x > "$(pwd)"/{file}',
    "[[ b > a ]] && (( 2 > 1 )) # > {file}\ntrue",
]
WRAPPERS = [
    "",
    "",
    "",
    "env A=1",
    "env -u A",
    "A=1",
    "nice -n 1",
    "timeout -s KILL 60",
    "command",
    "stdbuf -oL",
]
IN_PLACE = ["-i", "-ri", "-Ei", "-i.bak", "-n -i", "--in-place", "-si -e"]
# A script in each of these leaves the folder of the shell around it as it was.
APART = ["({})", "( {} ) > /dev/null", "{{ {}; }} | cat", "{{ {}; }} & wait"]
SUBSTITUTIONS = ["x=$( {} )", ': "$( {} )"', "cat <( {} )"]
TOGETHER = ["{{ {}; }}", "if true; then {}; fi", "case a in a|b) {};; esac", "for i in 1; do {}; done"]


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.cwd = "."

    def script(self, depth=0):
        statements = [self.statement(depth) for _ in range(self.random.randint(1, 3))]
        return self.random.choice(["; ", "\n", " && "]).join(statements)

    def statement(self, depth):
        kind = self.random.choice(["file"] * 4 + ["cd"] * 2 + ["apart", "together", "shell"] * (depth < 2))
        if kind == "file":
            return self.random.choice(FILE_COMMANDS).format_map(self)
        if kind == "cd":
            folder = self.random.choice(FOLDERS)
            word, self.cwd = self.spell(folder), folder
            return f"cd {word}"
        outer = self.cwd
        inner = self.script(depth + 1) + "\ntrue"
        if kind == "together":
            return self.random.choice(TOGETHER).format(inner)
        self.cwd = outer
        if kind == "apart":
            # In a substitution, bash 5.2 loses a `;` that comes after a here-document.
            forms = APART if "<<" in inner else APART + SUBSTITUTIONS
            return "{ " + self.random.choice(forms).format(inner) + "; }"
        return "bash -ec '" + inner.replace("'", "'\\''") + "'"

    def spell(self, folder):
        path = posixpath.relpath(f"/{folder}", f"/{self.cwd}")
        return self.random.choice([f"'{path}'", f'"{path}"', path.replace(" ", "\\ ")])

    def __getitem__(self, slot):
        choose = self.random.choice
        if slot in ("wrapper", "in_place"):
            return choose(WRAPPERS if slot == "wrapper" else IN_PLACE)
        folder = self.spell(choose(FOLDERS))
        if slot == "folder":
            return folder
        return f"{folder}/{choose({'file': NAMES, 'files': NAMES + PATTERNS, 'new': NEW}[slot])}"


def stamps(root):
    files = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    return {path: (os.stat(path).st_mtime_ns, os.stat(path).st_ino) for path in files}


def fill(root):
    shutil.rmtree(root, ignore_errors=True)
    write(root, {f"{folder}/{name}": "a\n" for folder in FOLDERS for name in NAMES})
    for number, path in enumerate(stamps(root)):
        os.utime(path, (number, number))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_reader_predicts_what_bash_changes(seed, tmp_path):
    root = tmp_path.joinpath(*["room", "to", "spare", "above", "the", "scratch"])
    succeeded = 0
    for number in range(COMMANDS_PER_SEED):
        command = Generator(f"{seed} {number}").script()
        fill(root)
        before, effects = stamps(root), effects_of(command, str(root))
        assert all(
            f"{path}/".startswith((f"{root}/", "/dev/null")) for path in effects.writes + effects.removes
        )
        env = {"PATH": os.environ["PATH"], "HOME": str(root), "LC_ALL": "C"}
        ran = subprocess.run(
            ["bash", "-ec", command], cwd=root, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
        if ran.returncode or ran.stderr:  # such as a copy onto itself: the reader takes every step to succeed
            continue
        succeeded += 1
        after = stamps(root)
        changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
        folders = tuple(f"{path}/" for path in effects.removes)
        removed = {p for p in (*before, *effects.writes) if f"{p}/".startswith(folders)}
        written = {path for path in effects.writes if path in after or path not in removed} - {"/dev/null"}
        assert written | (removed & set(before)) == changed, command
    assert succeeded > COMMANDS_PER_SEED / 2
