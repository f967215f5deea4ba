// One mutating webhook for `test_node.py`. An object's name picks how it answers.

import { connect, Webhooks } from "deckwatch";
import { z } from "zod";

const Widget = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string() }),
  spec: z.object({ size: z.number() }),
});

const answers = {
  edited: ({ object }) => void (object.spec.size = 2),
  assigned(request) {
    request.object = { ...request.object, spec: { ...request.object.spec, size: 2 } };
  },
  stripped: ({ object }) => ({ ...Widget.parse(object), spec: { size: 2 } }),
  part: () => ({ spec: { size: 2 } }),
};
const modelAnswers = {
  "model-edited": answers.edited,
  "model-returned": ({ object }) => ({ ...object, spec: { size: 2 } }),
};

const { CERT: cert, KEY: key, ADDRESS: address } = process.env;
const hooks = new Webhooks({ cert, key, address })
  .mutate("/plain", (request) => {
    request.warn("seen");
    return answers[request.name]?.(request);
  })
  .mutate("/model", (request) => modelAnswers[request.name]?.(request), { decode: Widget.parse });

const cluster = await connect();
await cluster.run(hooks, { signals: true });
await cluster.close();
