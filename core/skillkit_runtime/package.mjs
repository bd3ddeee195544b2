// For a native package whose own code exposes the items: what it should expose in one project.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { ask, home, index, read } from "./bridge.mjs";

export const root = resolve(home, "..");
const { name } = index().package;

/** `place` holds the `cwd` and `launch` of a neutral event. */
export async function standing(harness, place) {
  const answer = await ask(harness, { kind: "standing", ...place });
  const { isManaged, yielded, unselected, notice } = answer.yielded ? answer : withoutPython(harness, place);
  const supplies = (capability) => !yielded.includes(capability) && !yielded.includes("*");
  /** The values of those `[id, value]` pairs that the project wants from this package. */
  const wanted = (capability, pairs) =>
    supplies(capability) ? pairs.filter(([id]) => !unselected.includes(id)).map(([, value]) => value) : [];
  return {
    wanted,
    notice: notice && `${name}: ${notice}, so every skill is exposed and none is hinted at.`,
    /** Empty if `instructions` already hold a managed block, which a harness reads even without trust. */
    alwaysOn(instructions) {
      if (isManaged && instructions.includes("<!-- skillkit:")) return "";
      const texts = wanted("rules", JSON.parse(read("always-on.json") || "[]"));
      return texts.join("\n\n").replaceAll("${SKILLKIT_PACKAGE}", () => root.replaceAll(sep, "/"));
    },
  };
}

function withoutPython(harness, { cwd, launch }) {
  const project = nearest(cwd, "skillkit.lock");
  const lock = project ? readFileSync(join(project, "skillkit.lock"), "utf8") : "";
  const isManaged = lock.includes(`"${name}"`);
  const yields = isManaged && lock.includes(`"${harness}"`) && (launch ?? project) === project;
  const notice = !yields && nearest(cwd, "skillkit.toml") && "reading skillkit.toml needs Python 3.11 or later";
  return { isManaged, yielded: yields ? ["*"] : [], unselected: [], notice };
}

function nearest(folder, sign) {
  if (existsSync(join(folder, sign))) return folder;
  return existsSync(join(folder, ".git")) || dirname(folder) === folder ? "" : nearest(dirname(folder), sign);
}
