"""An example scenario, made as a user would: `scenario new`, and then the placeholders filled in."""

import json
import re
from dataclasses import dataclass

from support import Project, skill

PROFILE = "profile.toml"
SYSTEM = ".pi/SYSTEM.md"
EXTENSION = ".pi/extensions/scenario.js"
CORPUS = {
    **skill("triage", "Sort by urgency.\n"),
    **skill("quiet", disable_model_invocation=True),
    **skill("other"),
    "skills/triage/levels.md": "High or low.\n",
    "rules/tone.md": "Be courteous.\n",
    "agents/helper.md": "---\ndescription: Helps.\n---\n\nHelp.\n",
    "corpus.toml": '[profiles.desk]\nskills = ["triage", "quiet"]\nrules = ["tone"]\nagents = ["helper"]\n',
}


def models(url):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "$DESK_KEY"}
    return json.dumps({"providers": {"mock": {**provider, "models": [{"id": "m"}]}}})


@dataclass
class Desk:
    project: Project

    @classmethod
    def create(cls, project):
        desk = cls(project)
        project.write({f"corpus/{name}": text for name, text in CORPUS.items()})
        desk.run("new")
        desk.set(model="mock/m", sources=["./corpus"], profiles=["desk"], env=["DESK_KEY"])
        desk.set(workspace=str(desk.workspace))
        for name in (SYSTEM, ".pi/APPEND_SYSTEM.md"):
            desk.write({name: re.sub(r"<([A-Z_]+)>", lambda match: match[1].lower(), desk.text(name))})
        desk.write({"models.json": models("http://127.0.0.1:0")})
        return desk

    @property
    def workspace(self):
        return self.project.root.parent / "the 100% $HOME desk"

    def run(self, command, *options, code=0):
        return self.project.run("scenario", command, "desk", *options, code=code)

    def refuses(self, command, *options, code=1):
        return self.project.refuses("scenario", command, "desk", *options, code=code)

    def text(self, name):
        return self.project.text(f"scenarios/desk/{name}")

    def write(self, files):
        self.project.write({f"scenarios/desk/{name}": text for name, text in files.items()})

    def edit(self, name, old, new):
        assert old in self.text(name)
        self.write({name: self.text(name).replace(old, new)})

    def set(self, **values):
        lines = [line for line in self.text(PROFILE).split("\n") if line.partition(" =")[0] not in values]
        lines += (f"{key} = {json.dumps(value)}" for key, value in values.items() if value is not None)
        self.write({PROFILE: "\n".join(lines) + "\n"})

    def extend(self, code):
        """Add to the extension, after its call of the guard."""
        self.edit(EXTENSION, "= guard(pi);\n", f"= guard(pi);\n{code}\n")
