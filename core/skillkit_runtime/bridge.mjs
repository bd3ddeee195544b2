// How a harness with JavaScript hooks calls the engine. A missing Python, a crash or a hang blocks no agent.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const home = fileURLToPath(new URL("..", import.meta.url));
export const python = process.platform === "win32" ? "python" : "python3";

/** A file that skillkit generated beside the engine; empty if it is not there. */
export function read(name) {
  try {
    return readFileSync(join(home, name), "utf8");
  } catch {
    return "";
  }
}

let parsedIndex;
export const index = () => (parsedIndex ??= parse(read("index.json")));

/** The names of the skills that the engine suggests, and that the harness must not list. */
export function skillsOnDemand() {
  return index().library ? readdirSync(join(home, "library")).map((file) => file.replace(/\.json$/, "")) : [];
}

/** Whether a plugin's hook waits for this kind of event in this harness. */
export const hasPluginHook = (harness, kind) => index().plugin_events?.[harness]?.includes(kind) ?? false;

/** The `standard_tool` and `arguments` of an event. `tools` is as for `Event.add_arguments`. */
export function standardUse(tools, tool, given) {
  const [name, keys = {}] = Object.hasOwn(tools, tool) ? tools[tool] : [];
  const pairs = Object.entries(given).map(([key, value]) => [Object.hasOwn(keys, key) ? keys[key] : key, value]);
  return { standard_tool: name, arguments: Object.fromEntries(pairs) };
}

/** Returns a function that takes a neutral event and resolves to the fields of an `Outcome`. */
export function connect(harness, parts = ["guidance", "guards"]) {
  const { events = {} } = index();
  const wanted = new Set(parts.flatMap((part) => events[part] ?? []));
  if (process.env.SKILLKIT_MAINTAINER) wanted.add("before_tool");
  const isWanted = (kind) => wanted.has(kind) || (parts.includes("guards") && hasPluginHook(harness, kind));
  return async (event) => (isWanted(event.kind) ? ask(harness, { parts, ...event }) : {});
}

export function ask(harness, event) {
  const { timeouts = {} } = index();
  const seconds = timeouts[event.kind] ?? timeouts.default;
  return new Promise((resolve) => {
    const engine = spawn(python, ["-I", "-S", join(home, "hook.py"), harness], {
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    let output = "";
    const timer = setTimeout(() => engine.kill("SIGKILL"), seconds * 1000);
    const answer = (outcome) => {
      clearTimeout(timer);
      resolve(outcome);
    };
    engine.on("error", () => answer({}));
    engine.on("close", () => answer(parse(output)));
    engine.stdout?.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    engine.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => ({}));
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}
