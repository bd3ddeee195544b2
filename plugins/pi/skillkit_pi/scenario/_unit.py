"""The systemd user unit."""

import os
import re
import shutil
import sys
from pathlib import Path

import platformdirs

import skillkit
from skillkit import File, Plan
from skillkit_pi.scenario._launch import find_pi

_UNIT = """\
# Written by `skillkit scenario deploy`. For changes of your own: systemctl --user edit {unit}
[Unit]
Description=Pi scenario {name}

[Service]
Type=exec
ExecStart={command} --socket %t/skillkit-{name}.sock
Environment={path}
EnvironmentFile=-%E/skillkit/scenarios/{name}.env
Restart=on-failure
RestartSec=5
RestartPreventExitStatus=2
KillMode=mixed
NoNewPrivileges=yes
UMask=0077

[Install]
WantedBy=default.target
"""


def unit_name(name: str) -> str:
    return f"skillkit-{name}.service"


def unit_folder() -> Path:
    return platformdirs.user_config_path("systemd") / "user"


def env_file(name: str) -> Path:
    return platformdirs.user_config_path("skillkit") / "scenarios" / f"{name}.env"


def plan_unit(name: str, workspace: Path) -> Plan:
    arguments = ["-P", "-m", "skillkit", "scenario", "run", name, "--workspace", str(workspace)]
    # systemd fills variables into the arguments, but not into the program's path.
    words = [sys.executable, *(argument.replace("$", "$$") for argument in arguments)]
    text = _UNIT.format(
        name=name, unit=unit_name(name), command=" ".join(map(_quote, words)), path=_quote(f"PATH={_path()}")
    )
    return skillkit.plan_files(unit_folder(), [File(unit_name(name), text)], lock=f"skillkit-{name}.lock")


def _path() -> str:
    """The service's PATH: where node and pi are. The whole PATH would differ from shell to shell."""
    folders = [os.path.dirname(os.path.abspath(p)) for p in (shutil.which("node"), find_pi()) if p]
    in_order = [folder for folder in map(os.path.abspath, os.get_exec_path()) if folder in folders]
    return ":".join(dict.fromkeys((*in_order, "/usr/local/bin", "/usr/bin", "/bin")))


def _quote(text: str) -> str:
    """Quote `text` as one word of systemd.syntax(7), with its `%` specifiers escaped."""
    if re.fullmatch(r"[\w/.=:-]+", text, re.ASCII):
        return text
    escaped = re.sub(r'["\\\0-\x1f\x7f]', lambda match: f"\\x{ord(match[0]):02x}", text)
    return f'"{escaped.replace("%", "%%")}"'
