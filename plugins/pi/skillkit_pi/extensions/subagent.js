// The `subagent` tool: runs one of the corpus's agents in a child Pi.
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { getAgentDir, parseFrontmatter, truncateHead } from "@earendil-works/pi-coding-agent";

const CHILD = "SKILLKIT_SUBAGENT";
const BUILT_IN_TOOLS = ["read", "bash", "edit", "write", "grep", "find", "ls"];
const LIMITS = { maxLines: 2000, maxBytes: 50 * 1024 };
// By the folder of each native package: a function that resolves to the files of its agents.
const packages = (globalThis[Symbol.for("skillkit.packages")] ??= new Map());

/** Where Pi keeps one kind of thing: the user's folder, then the project's, which wins. */
function folders(kind, ctx) {
  const roots = [getAgentDir(), ...(ctx.isProjectTrusted() ? [join(ctx.cwd, ".pi")] : [])];
  return roots.map((root) => join(root, kind)).filter(existsSync);
}

function list(value) {
  const words = Array.isArray(value) ? value : String(value ?? "").split(",");
  return words.map((word) => String(word).trim()).filter((word) => word && !["none", "false"].includes(word));
}

function agentFiles(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".md"));
  return names.sort().map((name) => join(folder, name));
}

function readAgents(files) {
  return files.flatMap((file) => {
    try {
      const { frontmatter, body } = parseFrontmatter(readFileSync(file, "utf8"));
      if (frontmatter.enabled === false) return [];
      return [{ name: basename(file, ".md"), description: "", ...frontmatter, body }];
    } catch {
      return []; // one unreadable file must not stop Pi
    }
  });
}

function systemPrompt(pi, agent) {
  const preloaded = list(agent.skills).flatMap((name) => {
    const path = pi.getCommands().find((command) => command.name === `skill:${name}`)?.sourceInfo.path;
    return path ? [`# Preloaded Skill: ${name}\n${parseFrontmatter(readFileSync(path, "utf8")).body}`] : [];
  });
  return [agent.body, ...preloaded].join("\n\n");
}

function toolNames(agent) {
  const names = list(agent.tools)
    .filter((name) => !name.startsWith("ext:")) // those are for pi-subagents
    .flatMap((name) => (["*", "all"].includes(name) ? BUILT_IN_TOOLS : [name]));
  return agent.inherit_mcp === true ? [...names, "mcp__*"] : names;
}

function options(agent, ctx) {
  const model = agent.model ?? (ctx.model && `${ctx.model.provider}/${ctx.model.id}`);
  const args = ["--print", "--no-session", ctx.isProjectTrusted() ? "--approve" : "--no-approve"];
  if (model) args.push("--model", model);
  if (agent.thinking) args.push("--thinking", String(agent.thinking));
  const tools = toolNames(agent);
  if (agent.tools !== undefined) args.push(...(tools.length ? ["--tools", tools.join(",")] : ["--no-tools"]));
  if (list(agent.disallowed_tools).length) args.push("--exclude-tools", list(agent.disallowed_tools).join(","));
  if (agent.isolated === true) {
    args.push("--no-extensions");
  } else if (agent.extensions !== undefined && agent.extensions !== true) {
    const names = list(agent.extensions).flatMap((name) => [name, `${name}.js`, `${name}.ts`]);
    const homes = [...folders("extensions", ctx), ...[...packages.keys()].map((root) => join(root, "extensions"))];
    const paths = homes.flatMap((folder) => names.map((name) => join(folder, basename(name))));
    args.push("--no-extensions", ...paths.filter(existsSync).flatMap((path) => ["--extension", path]));
    if (tools.some((name) => name.startsWith("mcp__"))) args.push("--extension", "builtin:mcp");
  }
  return args;
}

/** The task goes in on standard input, where Pi reads neither options nor `@file`. */
function runPi(name, args, task, cwd, signal) {
  const script = existsSync(process.argv[1] ?? "") ? [process.argv[1]] : []; // a compiled Pi has none
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [...script, ...args], { cwd, signal, env: { ...process.env, [CHILD]: name } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (chunk) => (output[stream] += chunk));
    }
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
    child.stdin.on("error", () => {}).end(`Task: ${task}`);
  });
}

function truncate(text) {
  const { content, truncated, totalLines, totalBytes } = truncateHead(text, LIMITS);
  if (!truncated) return text;
  // Pi keeps whole lines only, so nothing of one very long line. The decoder drops a half character.
  const head = content || new StringDecoder().write(Buffer.from(text).subarray(0, LIMITS.maxBytes));
  return `${head}\n\n[Truncated: the whole answer had ${totalLines} lines and ${totalBytes} bytes.]`;
}

function tool(pi, agents) {
  const offered = agents.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return {
    name: "subagent",
    label: "Subagent",
    description: `Give a task to an agent that works in a fresh context, and get its answer. Agents:\n${offered}`,
    promptSnippet: "Delegate a self-contained task to a specialised agent",
    parameters: {
      type: "object",
      properties: {
        agent: { type: "string", enum: agents.map(({ name }) => name) },
        task: { type: "string", description: "All that the agent needs to know: it sees nothing else." },
      },
      required: ["agent", "task"],
    },
    async execute(_id, { agent: name, task }, signal, _onUpdate, ctx) {
      const agent = agents.find((candidate) => candidate.name === name);
      const scratch = mkdtempSync(join(tmpdir(), "skillkit-agent-"));
      try {
        const prompt = join(scratch, "prompt.md");
        writeFileSync(prompt, systemPrompt(pi, agent));
        const args = [...options(agent, ctx), "--append-system-prompt", prompt];
        const { code, stdout, stderr } = await runPi(agent.name, args, task, ctx.cwd, signal);
        if (code !== 0) throw new Error(`The agent ${name} failed: ${truncate(stderr || stdout)}`);
        return { content: [{ type: "text", text: truncate(stdout.trim()) }], details: { agent: name } };
      } finally {
        rmSync(scratch, { recursive: true, force: true });
      }
    },
  };
}

/** The children of pi-subagents share its process, and are known by a tag in their prompt. */
function isSubagent(ctx) {
  return Boolean(process.env[CHILD]) || /^<active_agent name=/m.test(ctx.getSystemPrompt());
}

export default function (pi) {
  // Registered only now, when the other extensions' tools are known: two of one name would stop Pi.
  pi.on("session_start", async (_, ctx) => {
    if (isSubagent(ctx)) return;
    const has = (name) => pi.getAllTools().some((other) => other.name === name);
    const packaged = readAgents((await Promise.all([...packages.values()].map((files) => files(ctx)))).flat());
    const own = readAgents(folders("agents", ctx).flatMap(agentFiles));
    // The other extension reads Pi's own folders, but knows nothing of a package's agents.
    const unknown = packaged.filter(({ name }) => !own.some((agent) => agent.name === name));
    const found = has("Agent") && unknown.length ? unknown : [...packaged, ...own];
    const agents = [...new Map(found.map((agent) => [agent.name, agent])).values()];
    if (!agents.length || has("subagent")) return;
    pi.registerTool(tool(pi, agents));
    if (!has("Agent") || unknown.length) return;
    pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "subagent"));
    if (ctx.hasUI) ctx.ui.notify("skillkit: another extension offers Agent, so the subagent tool is off.", "info");
  });
}
