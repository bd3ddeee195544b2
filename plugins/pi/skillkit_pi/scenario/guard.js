// The base of a scenario's extension: a confined `read`, no tool but the listed ones, and bounded output.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createReadToolDefinition, truncateHead } from "@earendil-works/pi-coding-agent";

const LIMITS = { maxLines: 2000, maxBytes: 50 * 1024 };
const HERE = dirname(fileURLToPath(import.meta.url));
const WORKSPACE = resolve(HERE, "../..");
const { tools, readable } = JSON.parse(readFileSync(resolve(HERE, "scenario.json"), "utf8"));

/** Where a path really leads, or undefined if nowhere. */
function follow(path) {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** The folder is looked up at each call, since it may be made or moved while Pi runs. */
function liesIn(folder, path) {
  const real = follow(resolve(WORKSPACE, folder));
  const way = real && relative(real, path);
  return real !== undefined && way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** The real place of a path that the agent may read. Throws for any other. */
export function readablePath(path) {
  const asked = resolve(WORKSPACE, path.replace(/^@/, "")); // models add the @ of Pi's file mentions
  // What is missing is judged by its nearest folder, so that no answer tells what exists outside.
  let existing = asked;
  while (!follow(existing) && existing !== dirname(existing)) existing = dirname(existing);
  const real = follow(existing) ?? existing;
  const isOpen = [".pi/skills", ...readable].some((folder) => liesIn(folder, real)) && !liesIn(".home", real);
  if (!isOpen) throw new Error(`Refused: ${path} is not in ${["your skills", ...readable].join(" or ")}.`);
  if (existing !== asked) throw new Error(`There is no ${path}.`);
  return real;
}

function truncate(text) {
  const { content, truncated, totalLines, totalBytes } = truncateHead(text, LIMITS);
  if (!truncated) return text;
  const start = content || new StringDecoder().write(Buffer.from(text).subarray(0, LIMITS.maxBytes)); // one long line
  return `${start}\n\n[Truncated: the whole output had ${totalLines} lines and ${totalBytes} bytes.]`;
}

function textResult(text) {
  return { content: [{ type: "text", text }], details: {} };
}

function confinedRead() {
  const read = createReadToolDefinition(WORKSPACE);
  return {
    ...read,
    description: `${read.description} Given a folder, it lists it.`,
    async execute(id, input, ...rest) {
      const path = readablePath(input.path);
      const kind = statSync(path);
      if (kind.isDirectory()) {
        const names = readdirSync(path, { withFileTypes: true }).map((e) => e.name + (e.isDirectory() ? "/" : ""));
        return textResult(truncate(names.sort().join("\n") || "(empty)"));
      }
      if (!kind.isFile()) throw new Error(`${input.path} is neither a file nor a folder.`);
      // As a URL, which Pi takes as it is. In a path it would respell some characters, and open another file.
      return read.execute(id, { ...input, path: pathToFileURL(path).href }, ...rest);
    },
  };
}

/** Pi bounds only its own tools. Here this holds for errors too, and for tools of other extensions. */
function boundedResult({ toolName, content }) {
  if (toolName === "read") return undefined;
  const text = content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
  const bounded = truncate(text);
  if (bounded === text) return undefined;
  return { content: [{ type: "text", text: bounded }, ...content.filter((part) => part.type !== "text")] };
}

/** Locks Pi down. Returns `tool`, which registers a tool, and `readablePath`. */
export function guard(pi) {
  pi.registerTool(confinedRead());
  pi.on("tool_call", ({ toolName }) =>
    tools.includes(toolName) ? undefined : { block: true, reason: `Refused: ${toolName} is not one of your tools.` },
  );
  pi.on("tool_result", boundedResult);

  function tool({ execute, ...definition }) {
    const { name, promptSnippet } = definition;
    if (name === "read") throw new Error("The tool `read` is the guard's own, and cannot be replaced.");
    if (!promptSnippet?.trim()) throw new Error(`The tool \`${name}\` needs a promptSnippet: one line on what it does.`);
    pi.registerTool({
      label: name,
      description: promptSnippet,
      parameters: { type: "object", properties: {} },
      ...definition,
      async execute(_id, input, signal, _onUpdate, ctx) {
        const result = await execute(input, { signal, ctx });
        return textResult(typeof result === "string" ? result : (JSON.stringify(result) ?? "Done."));
      },
    });
  }
  return { tool, readablePath };
}
