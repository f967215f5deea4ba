// Whatever the server stores arrives whole, and can be written back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { stringify } from "deckwatch";
import { z } from "zod";

import { captureLog, configMap, customKind, feedOf, sandbox, until } from "./support.mjs";

/** A custom kind that stores anything, and a subscription to it. */
async function blobs(t) {
  const { resource, watch } = await customKind(await sandbox(t), "Blob");
  return { resource, events: watch().subscribe() };
}

/** The spec as a watch delivers it, and as the server holds it once that is written back. */
async function roundTrip(t, spec) {
  const { resource, events } = await blobs(t);
  const metadata = { name: "one" };
  await resource.create({ apiVersion: "node.example.com/v1", kind: "Blob", metadata, spec });
  const { object } = await events.take();
  const written = await resource.replace(object);
  assert.equal(written.metadata.generation, 1);
  return [object.spec, written.spec];
}

test("a watch line of 6 MB arrives whole and is written back", async (t) => {
  const { maps, watch } = await sandbox(t);
  const [held, text] = [watch(), "<".repeat(1_000_000)];
  await held.synced();
  await maps.create(configMap("big", { text }));
  const { object } = await held.subscribe().take();
  assert.ok(object.data.text === text);
  assert.ok((await maps.replace(object)).data.text === text);
});

test("multi-byte text that spans many reads is intact", async (t) => {
  const text = "é€😀\u2028\0".repeat(30_000);
  for (const spec of await roundTrip(t, { text })) assert.ok(spec.text === text);
});

test("an integer beyond 2^53 is a bigint and is written back exactly", async (t) => {
  const spec = {
    big: 9007199254740993n,
    list: [-9223372036854775808n, { safe: Number.MAX_SAFE_INTEGER }],
    text: 'quoted \\" 9007199254740993',
    fraction: 0.12345678901234566,
  };
  assert.deepEqual(await roundTrip(t, spec), [spec, spec]);
  assert.equal(stringify({ big: spec.big }), '{"big":9007199254740993}');
});

test("an object's only long integer is exact wherever it stands", async (t) => {
  const { resource, events } = await blobs(t);
  const numbers = [2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 63n - 1n];
  const shapes = [(n) => ({ n }), (n) => ({ n, z: 0 }), (n) => ({ n: [n] })];
  for (let shift = 0; shift < 24; shift++) {
    const spec = { a: "x".repeat(shift), ...shapes[shift >> 3](numbers[shift % 3]) };
    const metadata = { name: `blob-${100 + shift}` };
    await resource.create({ apiVersion: "node.example.com/v1", kind: "Blob", metadata, spec });
    assert.deepEqual((await events.take()).object.spec, spec);
  }
});

test("a bigint is written as a number even if the program gives BigInt a toJSON", (t) => {
  BigInt.prototype.toJSON = function () {
    return String(this);
  };
  t.after(() => delete BigInt.prototype.toJSON);
  assert.equal(stringify([2n ** 60n]), "[1152921504606846976]");
});

test("__proto__ is plain data", async (t) => {
  const spec = { ["__proto__"]: { polluted: true, ["__proto__"]: 2n ** 60n }, constructor: 1 };
  assert.deepEqual(await roundTrip(t, spec), [spec, spec]);
  assert.equal({}.polluted, undefined);
});

test("deep nesting is delivered and written back", async (t) => {
  let spec = { end: 2n ** 60n };
  for (let depth = 0; depth < 500; depth++) spec = { in: [spec] };
  for (const it of await roundTrip(t, spec)) assert.equal(stringify(it), stringify(spec));
});

test("objects are plain JSON values, and no two readers share one", async (t) => {
  const { maps, watch } = await sandbox(t);
  const created = await maps.create(configMap("a", { n: "1" }));
  const held = watch();
  await held.synced();
  const events = held.subscribe({ initial: false });
  const patched = await maps.patch("a", { data: { n: "2" } });
  const event = await events.take();
  assert.deepEqual(structuredClone(event).old, created);
  for (const object of [event.object, held.get("a"), held.list()[0]]) {
    const copies = [JSON.parse(JSON.stringify(object)), { ...object }, structuredClone(object)];
    for (const it of [object, ...copies]) assert.deepEqual(it, patched);
    object.data.n = "edited";
  }
});

test("an object that does not fit is left out, and onInvalid hears of it once", async (t) => {
  const { maps, watch } = await sandbox(t);
  const heard = [];
  const held = watch({
    decode: z.object({ data: z.object({ n: z.coerce.number() }) }).parse,
    onInvalid: (object, error) => heard.push([object.metadata.name, error]),
  });
  const events = held.subscribe();
  await maps.create(configMap("bad", { n: "many" }));
  await maps.create(configMap("good", { n: "2", unknown: "" }));
  assert.deepEqual((await events.take()).object, { data: { n: 2 } });
  await until(() => heard.length > 0);
  assert.deepEqual([held.size, held.get("bad"), held.list().length], [1, undefined, 1]);
  const [[name, error], ...others] = heard;
  assert.deepEqual([name, error.kind, others], ["bad", "invalid", []]);
  assert.match(error.message, /data\.n: invalid_type/);
  assert.ok(error.original instanceof z.ZodError);
});

test("the data of a Secret that fails to decode is in no log and no error", async (t) => {
  const { cluster, namespace } = await sandbox(t);
  const [lines, errors, data] = [captureLog(t), [], { word: btoa("swordfish") }];
  await cluster.resource("secrets", { namespace }).create({ metadata: { name: "key" }, data });
  const quoting = (secret) => assert.fail(`bad: ${secret.data.word}`);
  const onInvalid = (_, error) => errors.push(inspect(error));
  for (const options of [{ decode: quoting }, { decode: quoting, onInvalid }, {}]) {
    const secrets = cluster.watch("secrets", { namespace, ...options });
    await secrets.synced();
    assert.equal(secrets.groupBy(quoting).size, 0);
  }
  const told = [...lines, ...errors].filter((it) => it.includes(`${namespace}/key`));
  assert.equal(told.length, 3);
  assert.ok(![...lines, ...errors].join().includes(data.word));
});

test("what JSON would turn into null, or cannot hold, is refused", (t) => {
  const [feed, loop] = [feedOf(t), {}];
  loop.self = loop;
  for (const value of [NaN, Infinity, new Date(NaN), Promise.resolve(), loop]) {
    assert.throws(() => feed.put({ id: "a", value }), { kind: "invalid", message: /as JSON/ });
  }
});
