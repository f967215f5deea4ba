// `check` and `running`. What `settle` tells is in the shared scenarios.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { FailingError, InvalidError } from "deckwatch";
import { check, FakeCluster } from "deckwatch/testing";

import * as sample from "../../examples/sample/controller.mjs";
import { captureLog, configMap, until } from "./support.mjs";

const example = new URL("../../examples/sample/foo.yaml", import.meta.url);
const descriptors = () => readdirSync("/dev/fd").length;

/** Lists each ConfigMap outside, and marks it. Unless `fixed`, the mark comes first. */
const lister = (fixed) => (cluster, listed) => {
  const controller = cluster.controller(cluster.watch("configmaps")).reconcile(async (map, ctx) => {
    if (fixed) listed.add(ctx.key);
    if (map.data?.listed) return;
    await ctx.patch({ data: { listed: "yes" } });
    listed.add(ctx.key);
  });
  return cluster.run(controller);
};
const scenario = (fake) => fake.load(configMap("a"));
const outside = () => new Set();

function fakeOf(t) {
  const fake = new FakeCluster({ workloads: false });
  t.after(() => fake.close());
  return fake;
}

test("check finds a bug, and its replay repeats it", async (t) => {
  captureLog(t);
  const report = await check(lister(false), scenario, { outside });
  const [finding] = report.findings;
  assert.equal(finding.kind, "diverged");
  assert.throws(
    () => report.raiseIfAny(),
    (error) => error instanceof assert.AssertionError && error.message.includes(String(finding)),
  );
  const again = await check(lister(false), scenario, { outside, replay: finding.replay });
  assert.deepEqual(
    again.findings.map((it) => it.message),
    [finding.message],
  );
});

test("check is silent on its twin, calls the invariant, and leaves nothing open", async () => {
  const before = descriptors();
  let marked = 0;
  function invariant(fake, listed) {
    if (!fake.objects("configmaps").some((it) => it.data?.listed)) return;
    marked++;
    assert.ok(listed.has("default/a"));
  }
  const report = await check(lister(true), scenario, { outside, invariant, timeBudgetMs: 90_000 });
  report.raiseIfAny();
  assert.ok(report.runs > 5 && marked >= report.runs && report.untried === 0);
  await until(() => descriptors() <= before);
});

test("check refuses what is no function, and an unknown option", async () => {
  await assert.rejects(check(lister(true), scenario, { outside: {} }), /`outside` must be/);
  await assert.rejects(check(lister(true), scenario, { seeds: 1 }), InvalidError);
});

test("the sample passes check", async () => {
  const report = await check(sample.operate, (fake) => fake.load(example), { load: [sample.Foo] });
  report.raiseIfAny();
});

test("an operator works until it is closed, and then lets go of its Lease", async (t) => {
  const fake = fakeOf(t);
  const holder = () => fake.objects("leases")[0].spec.holderIdentity;
  await fake.load(sample.Foo, example);
  const running = await fake.running(sample.operate);
  assert.ok(holder());
  await fake.settle();
  assert.deepEqual(fake.objects(sample.Foo)[0].status, { availableReplicas: 0 });
  await running.close();
  assert.ok(!holder());
});

test("the fake's objects have exact integers", async (t) => {
  const fake = fakeOf(t);
  const data = { text: 'a "9007199254740993"' };
  const spec = {
    containers: [{ name: "a", image: "a" }],
    terminationGracePeriodSeconds: 2n ** 60n + 1n,
  };
  await fake.load({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "a", annotations: data },
    spec,
  });
  const [pod] = fake.objects("pods");
  assert.equal(pod.spec.terminationGracePeriodSeconds, spec.terminationGracePeriodSeconds);
  assert.deepEqual(pod.metadata.annotations, data);
});

test("running rejects with what the operator threw", async (t) => {
  const log = captureLog(t);
  await assert.rejects(
    fakeOf(t).running(() => Promise.reject(new Error("no catalog"))),
    (error) => error instanceof FailingError && error.message.includes("no catalog"),
  );
  assert.ok(log.some((it) => it.includes("`operate` threw")));
});

test("an operator's namespace is that of its user", async (t) => {
  const running = await fakeOf(t).running(() => {}, { user: "system:serviceaccount:ops:db" });
  assert.equal(running.cluster.namespace, "ops");
});
