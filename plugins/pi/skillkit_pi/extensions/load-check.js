// Stands in for a project's own extensions in a probe. One that fails to load stops Pi, so they are loaded:
// in a child that gets no event, and may neither write a file nor start a process.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { pathToFileURL } from "node:url";

const project = "PROJECT";
const LOAD = `
  const [library, project, home] = process.argv.slice(1);
  const { discoverAndLoadExtensions } = await import(library);
  const { errors } = await discoverAndLoadExtensions([], project, home);
  process.stdout.write("\\n" + JSON.stringify(errors), () => process.exit());
`;

export default function () {
  if (!existsSync(process.argv[1] ?? "")) return; // a compiled Pi is no library
  const library = new URL("index.js", pathToFileURL(realpathSync(process.argv[1]))).href;
  const node = ["--permission", "--allow-fs-read=*", "--input-type=module", "--eval", LOAD];
  const options = { encoding: "utf8", timeout: 60_000, env: { ...process.env, JITI_FS_CACHE: "false" } };
  const { stdout, status } = spawnSync(process.execPath, [...node, library, project, homedir()], options);
  if (status !== 0) return;
  const failures = JSON.parse(stdout.slice(stdout.lastIndexOf("\n"))).filter(
    ({ error }) => !error.includes("Access to this API has been restricted"),
  );
  if (!failures.length) return;
  for (const { path, error } of failures) console.error(`${path}: ${error}`.replaceAll(`${project}/`, ""));
  process.exit(1);
}
