// An object's long fields are parsed when first read, which must not show.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";

import { source } from "deckwatch";

const long = (word) => ({ list: Array(200).fill(`${word} é\0`) });
const ROW = {
  status: long("status"),
  id: "a",
  metadata: { managedFields: [long("managed")], name: "a" },
  spec: long("spec"),
  last: 0,
};

function read(t, row = ROW) {
  const feed = source({ key: "id" });
  t.after(() => feed.close());
  feed.put(row);
  const watch = feed.watch();
  return () => watch.get("a");
}

test("an unread object copies, compares and prints as a plain one", (t) => {
  const fresh = read(t);
  assert.equal(typeof Object.getOwnPropertyDescriptor(fresh(), "spec").get, "function");
  assert.equal(JSON.stringify(fresh()), JSON.stringify(ROW));
  assert.equal(inspect(fresh(), { depth: null }), inspect(ROW, { depth: null }));
  for (const copy of [fresh(), { ...fresh() }, structuredClone(fresh()), new Proxy(fresh(), {})]) {
    assert.deepStrictEqual(copy, ROW);
  }
});

test("a deferred field can be changed, replaced and deleted, in that copy alone", (t) => {
  const fresh = read(t);
  const object = fresh();
  object.spec.list = [];
  object.status = "gone";
  delete object.metadata.managedFields;
  const changed = { ...ROW, spec: { list: [] }, status: "gone", metadata: { name: "a" } };
  assert.equal(JSON.stringify(object), JSON.stringify(changed));
  assert.deepStrictEqual(fresh(), ROW);
});

test("a frozen object still gives its fields, and refuses new ones", (t) => {
  const frozen = Object.freeze(read(t)());
  assert.equal(frozen.spec, frozen.spec);
  assert.throws(() => (frozen.status = {}), TypeError);
  assert.deepStrictEqual(frozen, ROW);
});

test("a large integer inside a long field is exact wherever it starts", (t) => {
  for (let shift = 0; shift < 8; shift++) {
    const spec = { ...long("spec"), pad: " ".repeat(shift), big: 9007199254740993n };
    assert.deepStrictEqual(read(t, { ...ROW, spec })().spec, spec);
  }
});
