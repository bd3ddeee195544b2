// Adds skillkit's permissions to OpenCode's, without lifting any of the user's own restrictions.
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const IS_PROJECT = true;
// Each is a decision, a tool and a pattern.
const RULES = [];

/** The last match wins. So our `allow` beats only the user's "*", and only our `deny` beats their `deny`. */
function merged(theirs, ours) {
  const own = Object.entries(typeof theirs === "string" ? { "*": theirs } : (theirs ?? {}));
  const firstDenial = own.findIndex(([, decision]) => decision === "deny");
  const lenient = own.slice(0, firstDenial < 0 ? own.length : firstDenial);
  const afterDefault = lenient.findIndex(([pattern]) => pattern === "*") + 1;
  const only = (wanted) => ours.filter(([, decision]) => decision === wanted);
  const rules = [
    ...lenient.slice(0, afterDefault),
    ...only("allow"),
    ...lenient.slice(afterDefault),
    ...only("ask"),
    ...own.slice(lenient.length),
    ...only("deny"),
  ];
  const table = {};
  for (const [pattern, decision] of rules) {
    delete table[pattern];
    table[pattern] = decision;
  }
  return table;
}

/** OpenCode names a file from the top of the repository, which may lie above the project. */
function pathPattern(pattern, project, worktree) {
  const full = pattern.startsWith("~/") ? resolve(homedir(), pattern.slice(2)) : resolve(project, pattern);
  return pattern ? relative(worktree, full).replaceAll("\\", "/") : "*";
}

/** A server's tool is a permission of its own, as `server_tool`. A `*` stands only for real servers. */
function toolNames(pattern, servers) {
  const [server, tool] = pattern.split("/");
  const isMeant = (name) => new RegExp(`^${server.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(name);
  return servers.filter(isMeant).map((name) => `${name}_${tool}`.replace(/[^\w*-]/g, "_"));
}

export async function skillkitPermissions({ directory, worktree }) {
  const userProject = worktree === "/" ? directory : worktree;
  const project = IS_PROJECT ? fileURLToPath(new URL("../..", import.meta.url)) : userProject;
  return {
    async config(config) {
      const ours = { mcp: [] };
      for (const [decision, tool, pattern] of RULES) {
        let patterns = [pattern];
        if (tool === "mcp") patterns = toolNames(pattern, Object.keys(config.mcp ?? {}));
        if (tool === "read" || tool === "edit") patterns = [pathPattern(pattern, project, worktree)];
        (ours[tool] ??= []).push(...patterns.map((text) => [text, decision]));
      }
      const { mcp, ...byTool } = ours;
      const permission = merged(config.permission, mcp);
      for (const [tool, rules] of Object.entries(byTool)) {
        const theirs = permission[tool] ?? (permission["*"] === "deny" ? "deny" : undefined);
        const table = merged(theirs, rules);
        permission[tool] = Object.keys(table).join() === "*" ? table["*"] : table;
      }
      config.permission = permission;
    },
  };
}
