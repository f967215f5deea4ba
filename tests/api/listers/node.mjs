// Lists the public API of the package in a folder, from the declarations of each entry point.
// A type that a signature names, but that is not exported, is listed after a `~`.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** @type {import("typescript")} */
const ts = createRequire(new URL("../../../node/", import.meta.url))("typescript");

const folder = path.resolve(process.argv[2]);
const manifest = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
const entries = Object.entries(manifest.exports)
  .filter(([, file]) => file.endsWith(".js"))
  .map(([entry, file]) => [
    path.posix.join(manifest.name, entry),
    path.join(folder, file.replace(/\.js$/, ".d.ts")),
  ]);
const program = ts.createProgram(
  entries.map(([, file]) => file),
  { types: [], noLib: true, module: ts.ModuleKind.Node16 },
);
const checker = program.getTypeChecker();
const printer = ts.createPrinter({ removeComments: true });

/** Each symbol to list, with its names. It grows as signatures mention more. */
const names = new Map();

/** @param {ts.Symbol} symbol */
function resolve(symbol) {
  return symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
}

/** @param {ts.Node} node */
function noteMentions(node) {
  const found = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
  const symbol = found && resolve(found);
  const declaration = symbol && symbol.declarations?.[0];
  const topLevel =
    declaration &&
    (ts.isVariableDeclaration(declaration) || ts.isSourceFile(declaration.parent ?? node));
  if (topLevel && !names.has(symbol)) names.set(symbol, [`~${symbol.name}`]);
  ts.forEachChild(node, noteMentions);
}

/** @param {ts.Node} node */
function code(node) {
  noteMentions(node);
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/\s+/g, " ")
    .replace(/^ ?(export )?(declare )?|;$/g, "");
}

/** @param {ts.Declaration} node */
function* describe(node) {
  if (!node.members) return yield code(node);
  const keyword = ts.isClassDeclaration(node)
    ? "class"
    : ts.isEnumDeclaration(node)
      ? "enum"
      : "interface";
  const abstract = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract ? "abstract " : "";
  const parameters = node.typeParameters ? `<${node.typeParameters.map(code).join(", ")}>` : "";
  yield [abstract + keyword + parameters, ...(node.heritageClauses ?? []).map(code)].join(" ");
  for (const member of node.members) {
    const hidden = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private;
    if (!hidden && !(member.name && ts.isPrivateIdentifier(member.name))) yield code(member);
  }
}

for (const [entry, file] of entries) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(file));
  for (const exported of checker.getExportsOfModule(module)) {
    const symbol = resolve(exported);
    const name = `${entry}.${exported.name}`;
    names.set(symbol, [...(names.get(symbol) ?? []), name]);
    // `export type` leaves a class without its value, which `new` and `instanceof` need.
    const typeOnly = exported.declarations.some(ts.isTypeOnlyImportOrExportDeclaration);
    if (symbol.flags & ts.SymbolFlags.Class && !typeOnly) console.log(`${name}: value`);
  }
}
for (const [symbol, aliases] of names) {
  for (const line of symbol.declarations.flatMap((node) => [...describe(node)])) {
    for (const name of aliases) console.log(`${name}: ${line}`);
  }
}
