// skillkit's scoped rules and skill hints.
import { read } from "skillkit/bridge";
import { attach } from "./engine.js";

const LOADED = /^<skill name="([^"]+)"/g;
// Where a skill could not be preloaded, pi-subagents writes the heading and then a note.
const PRELOADED = /^# Preloaded Skill: (\S+)\n(?!\(Skill ")/gm;

function skillsIn({ prompt, systemPrompt }) {
  return [...prompt.matchAll(LOADED), ...(systemPrompt ?? "").matchAll(PRELOADED)].map((match) => match[1]);
}

export default function (pi) {
  const { ask } = attach(pi, "guidance", async (event, ctx) => {
    return (await ask("prompt", ctx, { prompt: event.prompt, skills: skillsIn(event) })).context;
  });
  const alwaysOn = read("pi/always-on.md");
  if (!alwaysOn) return;
  pi.on("before_agent_start", (event) => {
    event.systemPromptOptions.sections["project-rules"] = alwaysOn;
  });
}
