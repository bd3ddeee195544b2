// Passes Pi's events to one part of the skillkit engine.
import { connect } from "skillkit/bridge";

function touched({ toolName, input }) {
  const path = typeof input.path === "string" && input.path.replace(/^@/, "");
  if (toolName === "bash") return { command: input.command };
  if (toolName === "read" && path) return { reads: [path] };
  if ((toolName === "write" || toolName === "edit") && path) return { writes: [path] };
  return {};
}

export function message(content) {
  return { customType: "skillkit", content, display: false };
}

/** Wires what both parts need. Returns the function that puts an event to the engine. */
export function attach(pi, part, skillsIn = () => []) {
  const engine = connect("pi", [part]);
  const ask = (kind, ctx, fields) =>
    engine({
      kind,
      session: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      launch: ctx.isProjectTrusted() ? ctx.cwd : "",
      ...fields,
    });
  const askAboutTool = (kind, event, ctx, fields) =>
    ask(kind, ctx, { tool: event.toolName, ...touched(event), ...fields });
  const pending = [];

  pi.on("session_start", async (_, ctx) => {
    pending.push((await ask("start", ctx)).context);
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const { context } = await ask("prompt", ctx, { prompt: event.prompt, skills: skillsIn(event) });
    const text = [...pending.splice(0), context].filter(Boolean).join("\n\n");
    if (text) return { message: message(text) };
  });
  pi.on("tool_call", async (event, ctx) => {
    const { deny, context } = await askAboutTool("before_tool", event, ctx);
    if (deny) return { block: true, reason: deny };
    pending.push(context);
  });
  pi.on("tool_result", async (event, ctx) => {
    pending.push((await askAboutTool("after_tool", event, ctx, { failed: event.isError })).context);
    // Text added to a call inside a codemode script never reaches the model, so it waits for the script's result.
    if (event.parentToolCallId) return;
    const text = pending.splice(0).filter(Boolean).join("\n\n");
    if (text) return { content: [...event.content, { type: "text", text }] };
  });
  pi.on("session_compact", async (_, ctx) => {
    await ask("compact", ctx);
  });
  return ask;
}
