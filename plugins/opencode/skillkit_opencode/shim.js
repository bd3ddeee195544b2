// Passes OpenCode's events to the skillkit engine.
import { resolve } from "node:path";
import { connect, hasPluginHook, skillsOnDemand, standardUse } from "skillkit/bridge";

const TOOLS = {
  read: ["Read", { filePath: "file_path" }],
  write: ["Write", { filePath: "file_path" }],
  edit: ["Edit", { filePath: "file_path", oldString: "old_string", newString: "new_string", replaceAll: "replace_all" }],
  bash: ["Bash"],
  grep: ["Grep", { include: "glob" }],
  glob: ["Glob"],
  skill: ["Skill", { name: "skill" }],
  task: ["Agent"],
  webfetch: ["WebFetch"],
  websearch: ["WebSearch"],
  todowrite: ["TodoWrite"],
  question: ["AskUserQuestion"],
};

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

/** Each object that holds some of a result's text, with the key. An MCP tool's result has blocks. */
function textPlaces(result) {
  if (typeof result?.output === "string") return [[result, "output"]];
  const holders = (result?.content ?? []).map((block) => block.resource ?? block);
  return holders.filter((holder) => typeof holder.text === "string").map((holder) => [holder, "text"]);
}

function asBlocks(part) {
  if (part.type === "tool") return [{ type: "tool_use", name: part.tool, input: part.state.input }];
  return part.type === "text" ? [{ type: "text", text: part.text }] : [];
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
  const settings = new Map(); // by session: the agent and model of the user's last prompt
  const subagents = new Map(); // by session: the agent's name, once it has got its task
  const working = new Set(); // a session is also idle after a failure, an abort and a manual compaction
  const waitingContext = new Map(); // by call, or by session after a prompt was refused
  const stopping = new Map();

  async function ask(kind, session, fields) {
    const subagent = subagents.has(session) ? { subagent: session, agent: subagents.get(session) } : {};
    const outcome = await engine({ kind, session, cwd: directory, ...subagent, ...fields });
    if (outcome.notice) tell(outcome.notice);
    return outcome;
  }

  function askAboutTool(kind, { tool, sessionID, callID }, args = {}, fields = {}) {
    const use = { tool, call_id: callID, ...standardUse(TOOLS, tool, args) };
    return ask(kind, sessionID, { ...use, ...touched(tool, args, directory), ...fields });
  }

  function tell(message) {
    if (process.argv.includes("run")) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  async function askToStop(kind, id, fields) {
    const { data = [] } = hasPluginHook("opencode", kind) ? await client.session.messages({ path: { id } }) : {};
    const messages = data.map(({ info, parts }) => ({ role: info.role, content: parts.flatMap(asBlocks) }));
    return ask(kind, id, { messages, ...fields });
  }

  /** Sends the agent back until the engine lets it stop. It awaits each answer, as events end with `run`. */
  async function stop(id, sentBack) {
    const { deny } = await askToStop("stop", id, { sent_back: sentBack });
    if (!deny) return;
    const parts = [{ type: "text", text: deny, metadata: { skillkit: true } }];
    const { data } = await client.session.prompt({ path: { id }, body: { ...settings.get(id), parts } });
    if (data && !data.info.error) await stop(id, true);
  }

  async function contextForPrompt({ sessionID, variant }, message, prompt) {
    if (subagents.has(sessionID)) {
      if (subagents.get(sessionID)) return "";
      subagents.set(sessionID, message.agent);
      return (await ask("subagent", sessionID)).context;
    }
    const start = settings.has(sessionID) ? {} : await ask("start", sessionID);
    settings.set(sessionID, { agent: message.agent, model: message.model, variant });
    const { context, deny } = await ask("prompt", sessionID, { prompt });
    const text = joined(waitingContext.get(sessionID), start.context, context);
    waitingContext.delete(sessionID);
    if (deny) {
      waitingContext.set(sessionID, text);
      tell(deny);
      throw new Error(deny);
    }
    working.add(sessionID);
    return text;
  }

  return {
    async config(config) {
      const denied = skillsOnDemand(); // which keeps them out of the listing
      if (!denied.length) return;
      const patterns = (value) => (typeof value === "string" ? { "*": value } : { ...value });
      config.permission = patterns(config.permission);
      config.permission.skill = patterns(config.permission.skill);
      for (const name of denied) config.permission.skill[name] ??= "deny";
    },
    async "chat.message"(input, { message, parts }) {
      if (parts.some((part) => part.metadata?.skillkit)) return;
      const texts = parts.filter((part) => part.type === "text");
      const text = await contextForPrompt(input, message, texts.map((part) => part.text).join("\n"));
      if (text && texts.length) parts.push({ ...texts[0], id: `${texts.at(-1).id}k`, text, synthetic: true });
    },
    async "command.execute.before"({ sessionID, command }) {
      await ask("prompt", sessionID, { skills: [command], parts: ["guidance"] });
    },
    async "tool.execute.before"(call, { args }) {
      const { deny, context, command } = await askAboutTool("before_tool", call, args);
      if (deny) throw new Error(deny);
      if (command) args.command = command;
      if (context) waitingContext.set(call.callID, context);
    },
    async "tool.execute.after"(call, result) {
      if (call.tool === "task" && result?.metadata?.sessionId) await askToStop("subagent_stop", result.metadata.sessionId);
      const places = textPlaces(result);
      const texts = { result: places.map(([holder, key]) => holder[key]), exit_code: result?.metadata?.exit };
      const { context, result: hidden = [] } = await askAboutTool("after_tool", call, call.args, texts);
      for (const [number, [holder, key]] of places.entries()) holder[key] = hidden[number] ?? holder[key];
      const text = joined(waitingContext.get(call.callID), context);
      waitingContext.delete(call.callID);
      if (!text) return;
      if (typeof result?.output === "string") result.output += `\n\n${text}`;
      else result?.content?.push({ type: "text", text }); // an MCP tool
    },
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info.parentID) subagents.set(properties.info.id, "");
      const id = properties.sessionID;
      if (type === "session.error" && properties.error?.name !== "ContextOverflowError") working.delete(id);
      if (type === "session.compacted") await ask("compact", id);
      if (type === "session.idle" && working.delete(id) && !stopping.has(id)) {
        stopping.set(id, stop(id, false).catch(() => {}).finally(() => stopping.delete(id)));
      }
    },
    async dispose() {
      // `opencode run` leaves as soon as the session is idle, and this is all that it waits for.
      if (process.argv.includes("run")) {
        const refusing = setInterval(() => refusePermissions(client).catch(() => {}), 250);
        await Promise.all(stopping.values());
        clearInterval(refusing);
      }
      await Promise.all([...settings.keys()].map((id) => ask("end", id)));
    },
  };
}
