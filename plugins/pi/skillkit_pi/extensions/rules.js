// The /rules:* commands. All but /rules:init show what the engine's own command line says.
import { existsSync, unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";
import { home, python } from "skillkit/bridge";

/** As typed after a command: quotes group words, and Pi's file picker puts an @ in front. */
function words(text) {
  return [...text.matchAll(/@?(?:"([^"]*)"|'([^']*)'|(\S+))/g)].map((match) => match[1] ?? match[2] ?? match[3]);
}

function maintain(text, { model }) {
  return ["maintain", "--harness=pi", ...(model ? [`--model=${model.provider}/${model.id}`] : []), ...words(text)];
}

const COMMANDS = {
  status: ["List the AGENTS.md files, the rules, and those that match no file", () => ["status", "rules"]],
  context: ["Explain which rules a prompt gets, or the last turn's", (text) => ["context", ...(text ? ["--", text] : [])]],
  maintain: ["Bring the rules for some files up to date, in the background", maintain],
  "maintainer-status": ["Show the maintainers' runs, locks and queue", () => ["status", "queue"]],
  "maintainer-log": ["Show the end of the maintainers' log", (text) => ["log", ...(text ? ["--lines", text] : [])]],
  "maintainer-kill": ["End a stuck run, and start the next", (text) => ["kill", ...words(text)]],
};

function show(ctx, text, level) {
  ctx.hasUI ? ctx.ui.notify(text, level) : console.log(text);
}

/** Keeps the maintainer's state in the footer. The engine is asked only when the queue's file has changed. */
function showState(pi) {
  const queue = join(home, "..", "state", "maintenance", "queue.json");
  let listener;
  pi.on("session_start", async (_, ctx) => {
    if (!ctx.hasUI) return;
    listener = async () => {
      const { stdout } = await pi.exec(python, ["-I", "-S", join(home, "rules.py"), "status", "summary"]);
      if (listener) ctx.ui.setStatus("skillkit-rules", stdout.trim() || undefined);
    };
    watchFile(queue, { interval: 1000, persistent: false }, listener);
    if (existsSync(queue)) await listener();
  });
  pi.on("session_shutdown", () => {
    if (listener) unwatchFile(queue, listener);
    listener = undefined;
  });
}

export default function (pi) {
  showState(pi);
  for (const [name, [description, toArguments]] of Object.entries(COMMANDS)) {
    pi.registerCommand(`rules:${name}`, {
      description,
      async handler(text, ctx) {
        const command = ["-I", "-S", join(home, "rules.py"), ...toArguments(text.trim(), ctx)];
        const { stdout, stderr, code } = await pi.exec(python, command, { cwd: ctx.cwd });
        show(ctx, (stdout + stderr).trim() || `This needs ${python} on the PATH.`, code ? "error" : "info");
      },
    });
  }

  let settle = () => {};
  pi.on("agent_settled", () => settle());
  pi.registerCommand("rules:init", {
    description: "Survey the project, and write AGENTS.md and a tree of rules",
    async handler(text, ctx) {
      if (!pi.getCommands().some(({ name }) => name === "skill:init-rules")) {
        return show(ctx, "This needs the skill init-rules: add the source `starter` and its profile `rules`.", "error");
      }
      const settled = new Promise((resolve) => (settle = resolve));
      pi.sendUserMessage(`/skill:init-rules ${text}`.trim(), { expandPromptTemplates: true, deliverAs: "followUp" });
      if (!ctx.hasUI) await settled; // or Pi would exit before the run
    },
  });
}
