// skillkit's guards, patterns, gates and hooks.
import { attach, message } from "./engine.js";

export default function (pi) {
  const ask = attach(pi, "guards");
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return;
    const { deny } = await ask("stop", ctx, { model: ctx.model && `${ctx.model.provider}/${ctx.model.id}` });
    if (!deny) return;
    const entry = { type: "custom_message", ...message(deny), display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
}
