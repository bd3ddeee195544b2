// Loaded by `scenario check` alone: adds the mock as a model and two tools to try, and reports what Pi has loaded.
import { readFileSync } from "node:fs";

const { url, model, unlisted, flood } = JSON.parse(readFileSync(new URL("observer.json", import.meta.url), "utf8"));

function answering(name, text) {
  const parameters = { type: "object", properties: {} };
  return { name, label: name, description: name, parameters, execute: async () => ({ content: [{ type: "text", text }] }) };
}

export default function (pi) {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  pi.registerProvider("skillkit-mock", {
    baseUrl: `${url}/v1`,
    api: "openai-completions",
    apiKey: "dummy",
    models: [{ id: "mock", name: "mock", reasoning: false, input: ["text"], cost, contextWindow: 1e8, maxTokens: 1000 }],
  });
  pi.registerTool(answering(unlisted, `${unlisted} ran`));
  pi.registerTool(answering(flood, "line\n".repeat(20000)));

  pi.on("before_agent_start", (event, ctx) => {
    const provider = model.split("/")[0].toLowerCase();
    const report = {
      snippets: event.systemPromptOptions.toolSnippets,
      builtin: pi.getAllTools().flatMap(({ name, sourceInfo }) => (sourceInfo.source === "builtin" ? [name] : [])),
      models: ctx.modelRegistry.getAll().flatMap((m) => (m.provider.toLowerCase() === provider ? [m.id] : [])),
      model_error: ctx.modelRegistry.getError() ?? "",
    };
    ctx.ui.notify(`skillkit-observer ${JSON.stringify(report)}`, "info");
  });
}
