// The guard on a maintainer's run. A write goes ahead only if the engine has answered, and has no objection.
import { ask } from "skillkit/bridge";

const READERS = ["read", "grep", "find", "ls"];

export default function (pi) {
  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (READERS.includes(toolName)) return;
    if (toolName !== "write" && toolName !== "edit") return { block: true, reason: "A maintainer has no such tool." };
    const writes = [String(input.path).replace(/^@/, "")];
    const { deny = "The maintainer's guard did not answer." } = await ask("pi", { kind: "before_tool", cwd: ctx.cwd, writes });
    if (deny) return { block: true, reason: deny };
  });
}
