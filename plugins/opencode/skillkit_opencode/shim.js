// Passes OpenCode's events to the skillkit engine.
import { connect } from "skillkit/bridge";

function touched(tool, args = {}) {
  if (tool === "read") return { reads: [args.filePath] };
  if (tool === "write" || tool === "edit") return { writes: [args.filePath] };
  if (tool === "apply_patch") return { patch: args.patchText };
  if (tool === "skill") return { skills: [args.name] };
  if (tool === "bash") return { command: args.command, ...(args.workdir && { cwd: args.workdir }) };
  return {};
}

export async function skillkit({ client, directory }) {
  const engine = connect("opencode");
  const ask = (kind, session, fields) => engine({ kind, session, cwd: directory, ...fields });
  const started = new Set();
  const subagents = new Set();
  const failed = new Set();
  const beforeCall = new Map();

  async function stop(id) {
    if (subagents.has(id) || failed.delete(id)) return;
    const { deny } = await ask("stop", id);
    if (deny) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: deny }] } });
  }

  return {
    async "chat.message"({ sessionID }, { parts }) {
      const texts = parts.filter((part) => part.type === "text");
      const isFirst = !started.has(sessionID) && !subagents.has(sessionID);
      started.add(sessionID);
      const start = isFirst ? await ask("start", sessionID) : {};
      const prompt = await ask("prompt", sessionID, { prompt: texts.map((part) => part.text).join("\n") });
      const context = [start.context, prompt.context].filter(Boolean).join("\n\n");
      if (context && texts.length) {
        parts.push({ ...texts[0], id: `${texts.at(-1).id}k`, text: context, synthetic: true });
      }
    },
    async "command.execute.before"({ sessionID, command }) {
      await ask("prompt", sessionID, { skills: [command], parts: ["guidance"] });
    },
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const { deny, context } = await ask("before_tool", sessionID, { tool, ...touched(tool, args) });
      if (deny) throw new Error(deny);
      if (context) beforeCall.set(callID, context);
    },
    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const { context } = await ask("after_tool", sessionID, { tool, ...touched(tool, args) });
      const added = [beforeCall.get(callID), context].filter(Boolean).join("\n\n");
      beforeCall.delete(callID);
      if (added && typeof result?.output === "string") result.output += `\n\n${added}`;
    },
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type === "session.error") failed.add(properties.sessionID);
      if (type === "session.compacted") await ask("compact", properties.sessionID);
      if (type === "session.idle") await stop(properties.sessionID).catch(() => {});
    },
  };
}
