// Builds dist/: the addon, the JavaScript and its types. DECKWATCH_PROFILE names cargo's profile.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const home = dirname(dirname(fileURLToPath(import.meta.url)));
const dist = join(home, "dist");
const tsc = join(home, "node_modules/typescript/bin/tsc");

// Nothing goes to stdout, where `npm pack` names its tarball.
const run = (program, args, options) =>
  execFileSync(program, args, { cwd: home, stdio: ["ignore", 2, 2], ...options });

function buildAddon() {
  const profile = process.env.DECKWATCH_PROFILE ?? "release";
  const args = ["build", `--profile=${profile}`, "--message-format=json-render-diagnostics"];
  const output = run("cargo", args, { stdio: ["ignore", "pipe", 2], maxBuffer: Infinity });
  const messages = output
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages.findLast((it) => it.target?.name === "deckwatch_node").filenames[0];
}

if (!existsSync(tsc)) {
  // `npm pack --dry-run` and `npm install --global` pass their settings on to scripts.
  const flags = ["--include=dev", "--ignore-scripts", "--no-dry-run", "--no-global"];
  run("npm", ["ci", ...flags], { shell: process.platform === "win32" });
}
const addon = buildAddon();
rmSync(dist, { recursive: true, force: true });
run(process.execPath, [tsc]);
copyFileSync(addon, join(dist, `deckwatch-${process.platform}-${process.arch}.node`));
copyFileSync(join(home, "../LICENSE"), join(dist, "LICENSE"));
