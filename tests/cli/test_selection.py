"""Profiles, languages, layers, clashes and templates."""

import json
import re

import pytest

import skillkit
from support import Project, cli, commit, page, skill, snapshot, write

PROFILES = {
    **skill("react"),
    **skill("orm"),
    **skill("git"),
    **skill("loose"),
    "rules/types.md": page(languages=["Python"]),
    "corpus.toml": """
        [profiles.app]
        includes = ["web", "api"]
        skills = ["git"]
        rules = ["types"]
        [profiles.web]
        languages = ["typescript"]
        skills = ["react"]
        [profiles.api]
        languages = ["python"]
        skills = ["orm"]
    """,
}


def names(project):
    return {item["name"] for item in project.items().values()}


class TestProfiles:
    def test_list_says_why(self, project, corpus):
        project.install(corpus(PROFILES), "--profiles", "app")
        reasons = {item["name"]: item["reason"] for item in project.items().values()}
        assert reasons == {
            "git": "profile app",
            "types": "profile app",
            "react": "profile app > web",
            "orm": "profile app > api",
        }

    def test_languages_drop_includes_and_items(self, project, corpus):
        project.install(corpus(PROFILES), "--profiles", "app", "--languages", "TypeScript")
        assert names(project) == {"git", "react"}
        project.run("install", "--profiles", "")
        assert names(project) == {"git", "react", "loose"}

    def test_a_catalog(self, project, corpus):
        catalog = {
            "publicProfiles": [
                {"id": "team/app", "composes": ["web", "api", "base"], "availableTargets": [], "other": 1},
                {"id": "web ", "availableTargets": ["react"], "languages": ["typescript"]},
            ],
            "engineeringProfiles": [
                {"id": "api", "availableTargets": ["orm"], "languages": ["python"]},
                {"id": "base", "availableTargets": ["git"], "languages": ["language-agnostic"]},
            ],
        }
        files = {
            **PROFILES,
            "corpus.toml": "",
            "agents/helper.md": "Help.",
            "profile-catalog.json": json.dumps(catalog),
        }
        project.install(corpus(files), "--profiles", "team/app", "--languages", "python")
        assert names(project) == {"orm", "git", "helper", "types"}

    @pytest.mark.parametrize(
        ("manifest", "message"),
        [
            ("[profiles.a]\nincludes = ['b']\n[profiles.b]\nincludes = ['a']", "cycle: a -> b -> a"),
            ("[profiles.web]\nincludes = ['wep']", "unknown profile 'wep'; did you mean 'web'?"),
            ("[profiles.web]\nskills = ['reakt']", "unknown skill 'reakt'; did you mean 'react'?"),
            (
                "[profiles.web]\nskils = []",
                "corpus.toml:2: profiles.web: unknown key 'skils'; did you mean 'skills'?",
            ),
            (
                "[[guards]]\nid = 'g'\ncommand = '('\nmessage = 'm'",
                "corpus.toml:2: the guard 'g' has an invalid regular",
            ),
            ("[[gates]]\nid = 'g'\ncommand = 'make test'", "gates[0].command: must be a list"),
        ],
    )
    def test_mistakes_are_named(self, project, corpus, manifest, message):
        assert message in project.refuses(
            "install", corpus({**skill("react"), "corpus.toml": manifest}), "--skip-invalid"
        )


class TestSeveralSources:
    @pytest.fixture
    def sources(self, corpus):
        return corpus({**skill("s", "One.\n"), **skill("same")}, "one"), corpus(
            {**skill("s", "Two.\n"), **skill("same")}, "two"
        )

    def test_a_clash_names_both(self, project, sources):
        message = project.refuses("install", *sources)
        assert f"'s' is in both {sources[0].as_posix()} and {sources[1].as_posix()}" in message
        assert "'same'" not in message

    def test_exclude_settles_it(self, project, sources):
        project.write({"skillkit.toml": 'exclude = ["one:skill/s"]\n'})
        project.install(*sources)
        assert project.body(".agents/skills/s/SKILL.md") == "Two.\n"

    def test_rename_settles_it_and_uninstall_takes_one_source(self, project, sources):
        project.write({"skillkit.toml": '[rename]\n"two:s" = "second"\n'})
        project.install(*sources)
        assert project.data(".agents/skills/second/SKILL.md")["name"] == "second"
        project.run("uninstall", "one")
        assert {path.name for path in (project / ".agents/skills").iterdir()} == {"second", "same"}


class TestLayers:
    def test_each_layer_overrides_the_one_before(self, project, corpus, home):
        def body():
            project.run("install")
            return project.body(".agents/skills/continuity/SKILL.md")

        project.install("starter", corpus(skill("continuity", "Source.\n")))
        write(home / ".skillkit", skill("continuity", "User.\n"))
        assert body() == "Source.\n"
        project.write({"skillkit.toml": project.text("skillkit.toml") + "user_layer = true\n"})
        assert body() == "User.\n"
        write(project / ".skillkit", skill("continuity", "Project.\n"))
        assert body() == "Project.\n"

    @pytest.mark.parametrize("text", ["", "---\nname: continuity\n---\n \n"])
    def test_an_empty_override_switches_off(self, project, text):
        project.write({".skillkit/skills/continuity/SKILL.md": text, ".skillkit/commands/next.md": text})
        project.run("install")
        commands = {"plan", "focus", "handoff", "clear-plan", "clear-focus"}
        assert names(project) == {*commands, "show-plan", "check-proofs"}

    def test_the_project_extends_and_switches_off_checks(self, project, corpus):
        guard = "[[guards]]\nid = '{}'\npaths = 'x'\nmessage = 'No.'\n".format
        project.write({".skillkit/corpus.toml": "[[guards]]\nid = 'a'\nenabled = false\n" + guard("c")})
        selection = skillkit.load(corpus({"corpus.toml": guard("a") + guard("b")}), project=project.root)
        assert [guard.id for guard in selection.guards] == ["b", "c"]

    @pytest.mark.parametrize("in_git", [True, False])
    def test_a_nested_corpus_scopes_its_rules(self, project, tmp_path, in_git):
        project = project if in_git else Project(tmp_path / "plain")
        project.write(
            {"apps/web/.skillkit/rules/all.md": "All.", "apps/web/.skillkit/rules/ts.md": page(paths="*.ts")}
        )
        project.install()
        assert project.data(".claude/rules/apps-web-all.md")["paths"] == ["apps/web/**"]
        assert project.data(".claude/rules/apps-web-ts.md")["paths"] == ["apps/web/**/*.ts"]
        assert not (project / "AGENTS.md").exists()

    def test_a_user_install_honours_config_variables(self, corpus, home, tmp_path, monkeypatch):
        elsewhere = write(tmp_path / "elsewhere", {"settings.json": "{}"})
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(elsewhere))
        monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "xdg"))
        write(home, {".skillkit/commands/mine.md": "Mine.", ".codex/AGENTS.md": "Mine.\n"})
        before = snapshot(home), snapshot(elsewhere)
        cli("install", corpus({**skill("s"), "rules/r.md": "RULE"}), "--user", "--harnesses", "all")
        assert (elsewhere / "skills/s").resolve() == home / ".agents/skills/s"
        assert (home / "xdg/opencode/commands/mine.md").exists()
        assert "RULE" in (home / ".codex/AGENTS.md").read_text()
        assert not (home / ".claude").exists()
        cli("status", "--user", "--check")
        cli("uninstall", "--user")
        assert (snapshot(home), snapshot(elsewhere)) == before


class TestTemplates:
    BODY = "Hi {{name}}.\n{{#extra}}\nAlso {{extra}}.\n  {{/extra}}\nEnd{{#extra}}!{{/extra}}\n"

    @pytest.mark.parametrize(
        ("values", "expected"),
        [
            ({"name": "A", "extra": "B"}, "Hi A.\nAlso B.\nEnd!\n"),
            ({"name": "{{extra}}", "extra": ""}, "Hi {{extra}}.\nEnd\n"),
        ],
    )
    def test_rendering(self, values, expected):
        assert skillkit.tokens(self.BODY) == ["name", "extra"]
        assert skillkit.render_text(self.BODY, values) == expected

    def test_only_items_that_opt_in_are_filled(self, project, corpus):
        files = {
            **skill("on", self.BODY, template=True),
            **skill("off", self.BODY),
            "corpus.toml": "[variables]\nname = 'A'\nextra = ''",
        }
        project.write({"skillkit.toml": "[variables]\nname = 'Z'\n"})
        project.install(corpus(files))
        assert project.body(".agents/skills/on/SKILL.md") == "Hi Z.\nEnd\n"
        assert project.body(".agents/skills/off/SKILL.md") == self.BODY

    def test_both_kinds_of_mistake_stop_the_run(self, project, corpus):
        files = {
            **skill("s", self.BODY, template=True),
            "corpus.toml": "[variables]\nname = 'A'\nextras = 'B'\n",
        }
        message = project.refuses("install", corpus(files))
        assert "skills/s/SKILL.md:8: {{extra}} has no value" in message
        assert "no template uses the variable 'extras'; did you mean 'extra'?" in message

    @pytest.mark.parametrize("path", ["skillkit.toml", ".skillkit/corpus.toml"])
    def test_a_variable_outlives_the_source_that_used_it(self, project, corpus, path):
        project.write({path: "[variables]\nv = 'A'\n"})
        project.install(corpus(skill("s", "{{v}}\n", template=True), "one"), corpus(skill("t"), "two"))
        assert f"{path}: no template uses the variable 'v'; remove it" in project.run("uninstall", "one").out
        assert names(project) == {"t"}
        project.run("status", "--check")

    def test_a_program_may_pass_only_variables_that_are_used(self, corpus):
        with pytest.raises(skillkit.SkillkitError, match="'vv'; did you mean 'v'"):
            skillkit.load(corpus(skill("s", "{{v}}\n", template=True)), variables={"v": "A", "vv": "B"})

    @pytest.mark.parametrize("folder", ["", ".claude/"])
    def test_summaries_and_hints_are_filled(self, project, corpus, folder):
        files = {
            "rules/r.md": page(template=True, kind="rules", paths="src/**", summary="About {{a}}."),
            f"{folder}commands/c.md": page(template=True, description="On {{b}}.", argument_hint="<{{c}}>"),
            f"{folder}agents/g.md": page(template=True, description="For {{b}}."),
            **skill("s", template=True, argument_hint="<{{d}}>"),
        }
        source = corpus(files)
        assert "commands/c.md:1: {{c}} has no value" in project.refuses("install", source)
        project.write({"skillkit.toml": "[variables]\na = 'A'\nb = 'B'\nc = 'C'\nd = 'D'\n"})
        assert "no template uses" not in project.install(source).out
        assert project.data(".claude/commands/c.md")["argument-hint"] == "<C>"
        assert project.data(".claude/skills/s/SKILL.md")["argument-hint"] == "<D>"
        texts = {path: entry[0] for path, entry in project.snapshot().items() if isinstance(entry, tuple)}
        assert any(b"About A." in text for text in texts.values())
        assert not [path for path, text in texts.items() if re.search(rb"\{\{[a-d]\}\}", text)]


class TestApi:
    def test_plan_and_apply(self, project, corpus):
        plan = skillkit.plan(project.root, corpus(skill("s")), harnesses=["pi"])
        assert ([item.id for item in plan.selection.items], project.snapshot()) == (["skill/s"], {})
        plan.apply()
        commit(project.root)
        assert skillkit.load(project=project.root).get("skill", "s").path.read_text().endswith("Body.\n")
        skillkit.plan_uninstall(project.root).apply()
        assert project.snapshot() == {}

    def test_a_stale_plan_is_refused(self, project, corpus):
        plan = skillkit.plan(project.root, corpus({"rules/r.md": "Rule."}))
        project.write({"AGENTS.md": "Written meanwhile."})
        with pytest.raises(skillkit.SkillkitError, match="changed after the plan"):
            plan.apply()
        assert project.snapshot().keys() == {"AGENTS.md"}
