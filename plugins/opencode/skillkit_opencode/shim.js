// Passes OpenCode's events to the skillkit engine.
import { resolve } from "node:path";
import { connect } from "skillkit/bridge";

function touched(tool, args, directory) {
  if (tool === "read") return { reads: [args.filePath] };
  if (tool === "write" || tool === "edit") return { writes: [args.filePath] };
  if (tool === "apply_patch") return { patch: args.patchText };
  if (tool === "skill") return { skills: [args.name] };
  if (tool === "bash") return { command: args.command, cwd: resolve(directory, String(args.workdir ?? "")) };
  return {};
}

function joined(...texts) {
  return texts.filter(Boolean).join("\n\n");
}

/** For when nobody is left to answer. The client has no method for either route. */
async function refusePermissions({ _client: http }) {
  for (const { id } of (await http.get({ url: "/permission" })).data) {
    const headers = { "Content-Type": "application/json" };
    await http.post({ url: `/permission/${id}/reply`, headers, body: { reply: "reject" } });
  }
}

export async function skillkit({ client, directory }) {
  const engine = connect("opencode");
  const ask = (kind, session, fields) => engine({ kind, session, cwd: directory, ...fields });
  const askAboutTool = (kind, { tool, sessionID }, args) =>
    ask(kind, sessionID, { tool, ...touched(tool, args ?? {}, directory) });
  const settings = new Map(); // by session: the agent and model of the user's last prompt
  const subagents = new Set();
  const working = new Set(); // a session is also idle after a failure, an abort and a manual compaction
  const beforeCall = new Map();
  const stopping = new Map();

  /** Sends the agent back until the engine lets it stop. It awaits each answer, as events end with `run`. */
  async function stop(id) {
    const { deny } = await ask("stop", id);
    if (!deny) return;
    const parts = [{ type: "text", text: deny, metadata: { skillkit: true } }];
    const { data } = await client.session.prompt({ path: { id }, body: { ...settings.get(id), parts } });
    if (data && !data.info.error) await stop(id);
  }

  return {
    async "chat.message"({ sessionID, variant }, { message, parts }) {
      if (subagents.has(sessionID) || parts.some((part) => part.metadata?.skillkit)) return;
      working.add(sessionID);
      const start = settings.has(sessionID) ? {} : await ask("start", sessionID);
      settings.set(sessionID, { agent: message.agent, model: message.model, variant });
      const texts = parts.filter((part) => part.type === "text");
      const prompt = await ask("prompt", sessionID, { prompt: texts.map((part) => part.text).join("\n") });
      const text = joined(start.context, prompt.context);
      if (text && texts.length) parts.push({ ...texts[0], id: `${texts.at(-1).id}k`, text, synthetic: true });
    },
    async "command.execute.before"({ sessionID, command }) {
      await ask("prompt", sessionID, { skills: [command], parts: ["guidance"] });
    },
    async "tool.execute.before"(call, { args }) {
      const { deny, context } = await askAboutTool("before_tool", call, args);
      if (deny) throw new Error(deny);
      if (context) beforeCall.set(call.callID, context);
    },
    async "tool.execute.after"(call, result) {
      const { context } = await askAboutTool("after_tool", call, call.args);
      const text = joined(beforeCall.get(call.callID), context);
      beforeCall.delete(call.callID);
      if (!text) return;
      if (typeof result?.output === "string") result.output += `\n\n${text}`;
      else result?.content?.push({ type: "text", text }); // an MCP tool
    },
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      const id = properties.sessionID;
      if (type === "session.error" && properties.error?.name !== "ContextOverflowError") working.delete(id);
      if (type === "session.compacted") await ask("compact", id);
      if (type === "session.idle" && working.delete(id) && !stopping.has(id)) {
        stopping.set(id, stop(id).catch(() => {}).finally(() => stopping.delete(id)));
      }
    },
    async dispose() {
      // `opencode run` leaves as soon as the session is idle, and this is all that it waits for.
      if (!process.argv.includes("run")) return;
      const refusing = setInterval(() => refusePermissions(client).catch(() => {}), 250);
      await Promise.all(stopping.values());
      clearInterval(refusing);
    },
  };
}
