#!/usr/bin/env node
// The `deckwatch` command. The core reads the arguments and prints; this loads the program.

import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

import { Cluster } from "./cluster";
import { DeckwatchError, InvalidError } from "./errors";
import { type Fields, type Logger, setLogger } from "./logger";
import { type Invocation, native } from "./native";
import { wait } from "./waiting";

type Operate = (cluster: Cluster) => unknown;

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

function lines(invocation: Invocation, fields: Fields = {}): Logger {
  const plain = (value: unknown) =>
    ["string", "number", "boolean"].includes(typeof value) ? value : inspect(value);
  const text = JSON.stringify(
    Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, plain(value)])),
  );
  const at = (level: string) => (message: string, cause?: unknown) => {
    invocation.writeLog(level, message, text, cause === undefined ? undefined : inspect(cause));
  };
  const child = (more: Fields) => lines(invocation, { ...fields, ...more });
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error"), child };
}

async function load(file: string, name: string): Promise<Operate> {
  if (!existsSync(file)) throw new InvalidError(`cannot load ${file}: there is no such file`);
  type Exports = Record<string, unknown>;
  const module = (await import(pathToFileURL(file).href)) as Exports & { default?: Exports };
  // Node does not find all names of a CommonJS module.
  const operate = module[name] ?? module.default?.[name];
  if (typeof operate !== "function") {
    throw new InvalidError(`cannot load ${file}: it exports no function \`${name}\``);
  }
  return operate as Operate;
}

async function call(invocation: Invocation): Promise<void> {
  if (invocation.printsManifests()) {
    process.stdout.write = process.stderr.write.bind(process.stderr);
  }
  const operate = await load(invocation.programFile(), invocation.programFunction());
  const cluster = new Cluster(invocation.openCluster());
  // A second signal finds no listener of ours, and so ends the process.
  const stop = () => {
    invocation.stop();
    for (const name of SIGNALS) process.off(name, stop);
  };
  for (const name of invocation.printsManifests() ? [] : SIGNALS) process.on(name, stop);
  await Promise.race([operate(cluster), wait(invocation.overdue())]);
  invocation.finish();
}

async function main(): Promise<number> {
  const invocation = native.invoke("node", process.argv.slice(2));
  const code = invocation.exitCode();
  if (typeof code === "number") return code;
  setLogger(lines(invocation));
  try {
    await call(invocation);
    return 0;
  } catch (thrown) {
    const message = thrown instanceof Error ? thrown.message : inspect(thrown);
    const trace = thrown instanceof DeckwatchError ? undefined : inspect(thrown);
    invocation.writeLog("error", message, "{}", trace);
    return 1;
  } finally {
    invocation.close();
  }
}

// The program's own timers and sockets must not keep the process alive.
void main().then((code) => process.exit(code));
