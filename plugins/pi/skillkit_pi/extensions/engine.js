// Passes Pi's events to one part of the skillkit engine.
import { connect, standardUse } from "skillkit/bridge";

const TOOLS = {
  read: ["Read", { path: "file_path" }],
  write: ["Write", { path: "file_path" }],
  edit: ["Edit", { path: "file_path" }],
  bash: ["Bash"],
  grep: ["Grep"],
  find: ["Glob"],
  subagent: ["Agent", { agent: "subagent_type", task: "prompt" }],
};
const SOURCES = { startup: "startup", new: "clear", resume: "resume", fork: "resume", reload: "resume" };

function touched({ toolName, input }) {
  const path = typeof input.path === "string" && input.path.replace(/^@/, "");
  if (toolName === "bash") return { command: input.command };
  if (toolName === "read" && path) return { reads: [path] };
  if ((toolName === "write" || toolName === "edit") && path) return { writes: [path] };
  return {};
}

function used({ toolName, toolCallId, input }) {
  const use = standardUse(TOOLS, toolName, input);
  if (typeof use.arguments.file_path === "string") use.arguments.file_path = input.path?.replace(/^@/, "");
  if (toolName === "edit" && Array.isArray(input.edits)) {
    use.arguments.old_string = input.edits.map((edit) => edit.oldText).join("\n");
    use.arguments.new_string = input.edits.map((edit) => edit.newText).join("\n");
    delete use.arguments.edits;
  }
  return { tool: toolName, call_id: toolCallId, ...use };
}

/** The name of the agent that this session is a run of, if it is one. pi-subagents puts it in the prompt. */
export function agentOf(ctx) {
  return process.env.SKILLKIT_SUBAGENT ?? ctx.getSystemPrompt().match(/^<active_agent name="([^"]*)"/m)?.[1];
}

export function message(content) {
  return { customType: "skillkit", content, display: false };
}

export function tell(ctx, text) {
  if (ctx.hasUI) ctx.ui.notify(text, "warning");
  else console.error(text);
}

/**
 * Wires what both parts need. Returns `ask`, which puts an event to the engine, and `pending`, the context
 * that waits for the next prompt or result. `beforePrompt` may add to that.
 */
export function attach(pi, part, beforePrompt = async () => "") {
  const engine = connect("pi", [part]);
  const pending = [];

  async function ask(kind, ctx, fields) {
    const session = ctx.sessionManager.getSessionId();
    const agent = agentOf(ctx);
    const place = { cwd: ctx.cwd, launch: ctx.isProjectTrusted() ? ctx.cwd : "" };
    const outcome = await engine({ kind, session, agent, subagent: agent && session, ...place, ...fields });
    if (outcome.notice) tell(ctx, outcome.notice);
    return outcome;
  }
  const askAboutTool = (kind, event, ctx, fields) => ask(kind, ctx, { ...used(event), ...touched(event), ...fields });

  pi.on("session_start", async ({ reason }, ctx) => {
    pending.push((await ask("start", ctx, { source: SOURCES[reason] })).context);
    if (agentOf(ctx)) pending.push((await ask("subagent", ctx)).context);
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const context = await beforePrompt(event, ctx);
    const text = [...pending.splice(0), context].filter(Boolean).join("\n\n");
    if (text) return { message: message(text) };
  });
  pi.on("tool_call", async (event, ctx) => {
    const { deny, permission, context, command } = await askAboutTool("before_tool", event, ctx);
    const isOverruled = permission === "ask" && ctx.hasUI && (await ctx.ui.confirm("Allow this call?", deny));
    if (deny && !isOverruled) return { block: true, reason: deny };
    if (command) event.input.command = command;
    pending.push(context);
  });
  pi.on("tool_result", async (event, ctx) => {
    const ending = { failed: event.isError, exit_code: event.isError ? undefined : 0 };
    const result = { ...ending, result: event.content.map((block) => block.text ?? "") };
    const { context, result: hidden } = await askAboutTool("after_tool", event, ctx, result);
    pending.push(context);
    if (event.isError) pending.push((await askAboutTool("failed_tool", event, ctx, result)).context);
    const content = event.content.map((block, number) => (hidden?.[number] ? { ...block, text: hidden[number] } : block));
    // Text added to a call inside a codemode script never reaches the model, so it waits for the script's result.
    const text = event.parentToolCallId ? "" : pending.splice(0).filter(Boolean).join("\n\n");
    if (text || hidden) return { content: text ? [...content, { type: "text", text }] : content };
  });
  pi.on("session_compact", async ({ reason }, ctx) => {
    await ask("compact", ctx, { source: reason === "manual" ? "manual" : "auto" });
  });
  return { ask, pending };
}
