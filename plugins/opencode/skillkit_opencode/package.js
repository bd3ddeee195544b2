// Adds the corpus to OpenCode's configuration. What the user has configured under the same name stands.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root, standing } from "skillkit/package";

export { skillkit } from "./engine.js";

const contents = JSON.parse(readFileSync(join(root, "contents.json"), "utf8"));

/** OpenCode fills in references only in the files that it reads itself. */
function withVariables(_key, value) {
  if (typeof value !== "string") return value;
  if (value.startsWith("${SKILLKIT_PACKAGE}/")) return join(root, value.slice(value.indexOf("/")));
  return value.replace(/\{env:(\w+)\}|\{file:skillkit\.empty\}/g, (_, name) => (name && process.env[name]) ?? "");
}

function byPattern(permission) {
  return typeof permission === "string" ? { "*": permission } : { ...permission };
}

export async function corpus({ client, directory }) {
  const { wanted, alwaysOn, notice } = await standing("opencode", { cwd: directory });
  const named = (kind) => Object.fromEntries(wanted(kind, contents[kind]));
  if (notice && process.argv.includes("run")) console.error(notice);
  let unsaid = process.argv.includes("run") ? "" : notice;
  return {
    async config(config) {
      const skills = wanted("skills", contents.skills);
      const paths = [...(config.skills?.paths ?? []), ...skills.map(({ folder }) => join(root, folder))];
      config.skills = { ...config.skills, paths };
      for (const { name } of skills.filter(({ hidden }) => hidden)) {
        config.permission = byPattern(config.permission);
        config.permission.skill = byPattern(config.permission.skill);
        config.permission.skill[name] ??= "deny";
      }
      config.agent = { ...named("agents"), ...config.agent };
      config.command = { ...named("commands"), ...config.command };
      config.mcp = { ...JSON.parse(JSON.stringify(named("mcp")), withVariables), ...config.mcp };
    },
    async "chat.message"() {
      if (unsaid) client.tui.showToast({ body: { message: unsaid, variant: "warning" } }).catch(() => {});
      unsaid = "";
    },
    async "experimental.chat.system.transform"(_, { system }) {
      const text = alwaysOn(system.join("\n"));
      if (text) system.push(text);
    },
  };
}
