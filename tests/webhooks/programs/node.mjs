// The webhooks that `test_languages.py` describes.

import { once } from "node:events";
import { connect, Deny, Webhooks } from "deckwatch";

const { CERT: cert, KEY: key, ADDRESS, HASTY } = process.env;
const kind = "widgets.example.com";
const hooks = new Webhooks({ cert, key, address: ADDRESS })
  .mutate("/mutate", ({ object, warn }) => {
    warn("copied");
    return { ...object, spec: { ...object.spec, copy: object.spec.big } };
  })
  .validate(
    "/validate",
    ({ operation, user, dryRun, object, old, name, warn, ...request }) => {
      const target = [request.kind.kind, request.resource.resource, request.options.kind];
      const sizes = [object, old].map((it) => it?.spec.size ?? 0);
      warn(JSON.stringify([operation, user.username, dryRun, ...sizes, ...target]));
      if (name === "denied") throw new Deny('size must be "odd"', { status: 422 });
      if (name === "broken") throw new Error("private-matter");
    },
    { kind },
  );
hooks.convert(
  "/convert",
  (object, to) => {
    if (object.metadata.name === "broken") throw new Error("cannot-convert");
    return { ...object, spec: { ...object.spec, to } };
  },
  { kind },
);
const hasty = new Webhooks({ cert, key, address: HASTY, timeoutMs: 200 });
hasty.validate("/hang", ({ signal }) => once(signal, "abort"));

const cluster = await connect();
await cluster.run(hooks, hasty, { signals: true });
await cluster.close();
