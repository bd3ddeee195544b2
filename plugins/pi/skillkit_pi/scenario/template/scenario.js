// The agent's tools. `deploy` puts the guard in the workspace.
// WARNING: Pi loads every script in this folder as an extension, so keep shared code in .pi/lib/.
import { guard } from "../skillkit/guard.js";

export default function (pi) {
  // WARNING: keep this call. It supplies `read`, without which no skill reaches the model.
  const { tool, readablePath } = guard(pi);

  // Name each tool in profile.toml and in SYSTEM.md too.
  // WARNING: `readable` binds `read` alone. Pass any path that the model gives through readablePath().
  //
  // tool({
  //   name: "file_size",
  //   description: "Give the size of a file, in bytes.",
  //   promptSnippet: "Measure a file",
  //   parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
  //   async execute({ path }) {
  //     const { stat } = await import("node:fs/promises");
  //     return `${(await stat(readablePath(path))).size} bytes`;
  //   },
  // });
}
