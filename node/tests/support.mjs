// What the tests share: namespaces on the real server, a captured log, and child programs.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { format } from "node:util";

import { connect, setLogger, source } from "deckwatch";

const PATIENCE_MS = 20_000;

export const kubeconfig = process.env.DECKWATCH_TEST_KUBECONFIG;
if (!kubeconfig) throw new Error("DECKWATCH_TEST_KUBECONFIG is not set: use `make test-node`");

/** Elections that end within a test, and survive a busy machine. */
export const election = { leaseDurationMs: 3000, renewDeadlineMs: 2000, retryPeriodMs: 200 };

/** The first truthy result of `condition`. */
export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(5)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`it never held: ${condition}`);
}

/** A cluster and a new namespace, with its ConfigMaps. The cluster is closed after the test. */
export async function sandbox(t) {
  const cluster = await connect({ kubeconfig, qps: 0, name: "node-tests" });
  t.after(() => cluster.close());
  const namespace = `node-${randomUUID()}`;
  await cluster.resource("namespaces").create({ metadata: { name: namespace } });
  const maps = cluster.resource("configmaps", { namespace });
  const watch = (options) => cluster.watch("configmaps", { namespace, ...options });
  return { cluster, namespace, maps, watch };
}

export const configMap = (name, data = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name },
  data,
});

/** A custom kind that stores anything, and has a status. */
export async function customKind({ cluster, namespace }, kind) {
  const [plural, group] = [`${kind.toLowerCase()}s`, "node.example.com"];
  const name = `${plural}.${group}`;
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  const version = { name: "v1", served: true, storage: true, schema, subresources: { status: {} } };
  await cluster.resource("customresourcedefinitions").apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name },
    spec: { group, scope: "Namespaced", names: { plural, kind }, versions: [version] },
  });
  const resource = cluster.resource(name, { namespace });
  await until(() => resource.list().catch(() => false));
  const watch = (options) => cluster.watch(name, { namespace, ifMissing: "wait", ...options });
  return { resource, watch, type: { apiVersion: `${group}/v1`, kind } };
}

/** What `handler` gives in the first reconcile of an object of `watch`. */
export async function firstReconcile(cluster, watch, handler, options = {}) {
  const stop = new AbortController();
  let outcome;
  const controller = cluster.controller(watch, options);
  controller.reconcile((...args) => (outcome ??= handler(...args).finally(() => stop.abort())));
  await cluster.run(controller, { signal: stop.signal });
  return outcome;
}

/** Runs `handler` once, for a new ConfigMap named "primary". */
export async function reconcileOnce({ cluster, maps, watch }, handler, options) {
  await maps.create(configMap("primary"));
  return firstReconcile(cluster, watch({ fields: "metadata.name=primary" }), handler, options);
}

/** A feed that holds a row for each id, and is closed after the test. */
export function feedOf(t, ...ids) {
  const feed = source({ key: "id" });
  t.after(() => feed.close());
  feed.reset(ids.map((id) => ({ id })));
  return feed;
}

/** The test's log lines of every level, as the console would show them. */
export function captureLog(t) {
  const lines = [];
  const write = (...line) => {
    const at = lines.push(line[0]) - 1;
    try {
      lines[at] = format("%s", ...line);
    } catch {
      // The cause cannot be shown.
    }
  };
  setLogger({ debug: write, info: write, warn: write, error: write });
  t.after(() => setLogger());
  return lines;
}

/** Runs the text of `main(deckwatch, given)` in a new process, which does not outlive the test. */
export function program(t, main, given = {}) {
  const argument = JSON.stringify({ kubeconfig, ...given });
  return script(t, `(${main})(require("deckwatch"), ${argument})`);
}

export function script(t, text) {
  const child = spawn(process.execPath, ["--expose-gc", "--eval", text], {
    cwd: new URL(".", import.meta.url),
    timeout: 2 * PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  t.after(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) child[name].on("data", (it) => (output[name] += it));
  return {
    child,
    says: (words) =>
      until(() => output.stdout.includes(words)).catch(() => {
        throw new Error(`it never said "${words}": ${JSON.stringify(output)}`);
      }),
    ended: once(child, "close").then(([code, signal]) => ({ ...output, end: signal ?? code })),
  };
}
