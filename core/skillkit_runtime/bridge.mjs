// How a harness with JavaScript hooks calls the engine. A missing Python, a crash or a hang blocks no agent.
import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const home = fileURLToPath(new URL("..", import.meta.url));
const isWindows = process.platform === "win32";
const isOnPath = (file) => (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, file)));
const windowsPython = () => (isOnPath("py.exe") ? "py" : "python");
export const python = isWindows ? windowsPython() : "python3";
const MOST_FAILURES = 20;

/** A file that skillkit generated beside the engine; empty if it is not there. */
export function read(name) {
  try {
    return readFileSync(join(home, name), "utf8");
  } catch {
    return "";
  }
}

let parsedIndex;
export const index = () => (parsedIndex ??= parse(indexText()));

/** As `index_path` in index.py. */
function indexText() {
  const team = read("index.json");
  return (read("local/base.json") === team.replaceAll("\r\n", "\n") && read("local/index.json")) || team;
}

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

/**
 * Returns a function that takes a neutral event and resolves to the fields of an `Outcome`. After a tool, the event's
 * `result` lists the texts that it returned. If the answer has a `result` too, those must take their place.
 */
export function connect(harness, parts = ["guidance", "guards"]) {
  const { events = {} } = index();
  const wanted = new Set(parts.flatMap((part) => events[part] ?? []));
  if (process.env.SKILLKIT_MAINTAINER) wanted.add("before_tool");
  const isWanted = (kind) => wanted.has(kind) || (parts.includes("guards") && hasPluginHook(harness, kind));
  const hidesSecrets = parts.includes("guards") && existsSync(join(home, "secrets.json"));
  return async ({ result, ...event }) => {
    if (hidesSecrets && result) return withResult(await ask(harness, { parts, result, ...event }), result);
    return isWanted(event.kind) ? ask(harness, { parts, output: result?.join("\n"), ...event }) : {};
  };
}

/** An engine that gave no answer has hidden nothing, so the texts are withheld. */
function withResult(outcome, texts) {
  if ("context" in outcome || outcome.result) return outcome;
  const reason = "[skillkit withheld this output, since its runtime did not answer. Tell the user to run `skillkit doctor`.]";
  return { result: texts.map((text) => text && reason) };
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
    const timer = setTimeout(() => {
      engine.kill("SIGKILL");
      recordFailure(harness, `no answer to ${event.kind} within ${seconds} s`);
    }, seconds * 1000);
    const answer = (outcome) => {
      clearTimeout(timer);
      resolve(outcome);
    };
    engine.on("error", (error) => {
      recordFailure(harness, `${python} did not start: ${error.code}`);
      answer({});
    });
    engine.on("close", () => answer(parse(output)));
    engine.stdout?.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    engine.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => ({}));
}

/** Adds to the log of failures.py what the engine cannot: that it hung, or never started. */
function recordFailure(source, message) {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const state = basename(home) === "managed" ? join(home, "..", "state") : join(cache, "skillkit", "state");
  const log = join(state, "failures.jsonl");
  const entry = JSON.stringify({ format: 1, time: Math.floor(Date.now() / 1000), source, message });
  const isOther = (line) => line && (parse(line).source !== source || parse(line).message !== message);
  try {
    mkdirSync(state, { recursive: true });
    writeFileSync(join(state, ".gitignore"), "*\n");
    const others = existsSync(log) ? readFileSync(log, "utf8").split("\n").filter(isOther) : [];
    writeFileSync(log, `${[...others, entry].slice(-MOST_FAILURES).join("\n")}\n`);
  } catch {
    // `doctor` reports a state folder that cannot be written.
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return {};
  }
}
