// What a program hears when the addon is not beside the JavaScript.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { compileFunction } from "node:vm";

const require = createRequire(import.meta.url);
const dist = dirname(require.resolve("deckwatch"));
const ADVICE = /cannot find its addon.*mark "deckwatch" as external/;

/** The JavaScript alone in a new folder, as a bundler leaves it. */
function withoutAddon(t) {
  const folder = mkdtempSync(join(tmpdir(), "deckwatch-"));
  t.after(() => rmSync(folder, { recursive: true }));
  cpSync(dist, folder, { recursive: true, filter: (it) => !it.endsWith(".node") });
  return folder;
}

test("a bundle that left the addon behind says to make the package external", (t) => {
  assert.throws(() => require(withoutAddon(t)), ADVICE);
});

test("so does a bundle with no __dirname, or with one that was made up", () => {
  const path = join(dist, "native.js");
  const load = compileFunction(readFileSync(path, "utf8"), ["exports", "require", "__dirname"]);
  for (const folder of [undefined, join(dist, "absent")]) {
    assert.throws(() => load({}, createRequire(path), folder), ADVICE);
  }
});

test("a copy for another platform says that instead", (t) => {
  const folder = withoutAddon(t);
  writeFileSync(join(folder, "deckwatch-aix-ppc64.node"), "");
  assert.throws(() => require(folder), /was not built for/);
});
