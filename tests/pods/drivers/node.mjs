// The steps that `test_pods.py` describes.

import { createInterface } from "node:readline";

import { connect, DeckwatchError } from "deckwatch";

let pods, aborter, forward;

const steps = {
  async connect({ kubeconfig, kind }) {
    pods = (await connect({ kubeconfig })).resource(kind);
  },
  async exec({ name, command, container, stdin, output_bytes: outputBytes }) {
    const options = { container, outputBytes, stdin: stdin && Buffer.from(stdin, "hex") };
    const { code, stdout, stderr, stdoutBytes } = await pods.exec(name, command, options);
    return { code, stdout, stderr, bytes: Buffer.from(stdoutBytes).toString("hex") };
  },
  begin({ name, command }) {
    aborter = new AbortController();
    pods.exec(name, command, { signal: aborter.signal }).catch(() => {});
  },
  cancel: () => aborter.abort(),
  async logs({ name, container, follow, take }) {
    const lines = [];
    for await (const line of pods.logs(name, { container, follow })) {
      if (lines.push(line) === take) break;
    }
    return lines;
  },
  async forward({ name, port }) {
    forward = await pods.forward(name, port);
    return forward.address;
  },
  close: () => forward.close(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const step = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: (await steps[step.op](step)) ?? null }));
  } catch (error) {
    if (!(error instanceof DeckwatchError)) throw error;
    console.log(JSON.stringify({ error: { kind: error.kind, message: error.message } }));
  }
}
