// Exposes what a native package holds, as far as the project selects it and does not manage it itself.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, standing } from "skillkit/package";

const contents = JSON.parse(readFileSync(join(root, "contents.json"), "utf8"));

/** The server, with the real path of a launcher that lies in this package. */
function located(server) {
  const args = server.args?.map((word) => word.replace("${SKILLKIT_PACKAGE}", () => root));
  return args ? { ...server, args } : server;
}

export default function (pi) {
  let answer;
  const here = (ctx) => (answer ??= standing("pi", { cwd: ctx.cwd, launch: ctx.isProjectTrusted() ? ctx.cwd : "" }));
  const paths = async (kind, ctx) => (await here(ctx)).wanted(kind, contents[kind]).map((path) => join(root, path));

  // One `subagent` tool offers the agents of every package, whichever of them registers it.
  (globalThis[Symbol.for("skillkit.packages")] ??= new Map()).set(root, (ctx) => paths("agents", ctx));

  pi.on("session_start", async (_, ctx) => {
    const { wanted, notice } = await here(ctx);
    for (const [name, server] of wanted("mcp", contents.mcp)) pi.registerMcpServer(name, located(server));
    if (notice) ctx.hasUI ? ctx.ui.notify(notice, "warning") : console.error(notice);
  });
  pi.on("resources_discover", async (_, ctx) => ({
    skillPaths: await paths("skills", ctx),
    promptPaths: await paths("commands", ctx),
  }));
  pi.on("before_agent_start", async ({ systemPromptOptions: { contextFiles = [], sections } }, ctx) => {
    const text = (await here(ctx)).alwaysOn(contextFiles.map(({ content }) => content).join("\n"));
    if (text) sections["package-rules"] = [sections["package-rules"], text].filter(Boolean).join("\n\n");
  });
  pi.on("session_shutdown", () => {
    answer = undefined;
  });
}
