// skillkit's guards, patterns, gates and hooks.
import { hasPluginHook } from "skillkit/bridge";
import { agentOf, attach, message, tell } from "./engine.js";

function messagesOf(ctx) {
  const messages = ctx.sessionManager.getBranch().flatMap((entry) => entry.message ?? []);
  return messages
    .filter(({ role }) => role === "user" || role === "assistant")
    .map(({ role, content }) => ({ role, content: Array.isArray(content) ? content : [{ type: "text", text: content }] }));
}

export default function (pi) {
  const { ask, pending } = attach(pi, "guards");
  let sentBack = false;

  function askToStop(kind, ctx) {
    const messages = hasPluginHook("pi", kind) ? messagesOf(ctx) : [];
    return ask(kind, ctx, { messages, sent_back: sentBack, model: ctx.model && `${ctx.model.provider}/${ctx.model.id}` });
  }

  // Only here can a prompt still be refused.
  pi.on("input", async ({ text }, ctx) => {
    const { deny, context } = await ask("prompt", ctx, { prompt: text });
    if (deny) {
      tell(ctx, deny);
      return { action: "handled" };
    }
    sentBack = false;
    pending.push(context);
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return;
    let { deny } = await askToStop("stop", ctx);
    if (!deny && agentOf(ctx)) ({ deny } = await askToStop("subagent_stop", ctx));
    sentBack = Boolean(deny);
    if (!deny) return;
    const entry = { type: "custom_message", ...message(deny), display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload") await ask("end", ctx);
  });
}
