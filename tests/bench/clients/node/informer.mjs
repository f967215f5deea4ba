// The official client's informer.

import { handle, require, run } from "./probe.mjs";

const NAME = "@kubernetes/client-node";
const { CoreV1Api, KubeConfig, makeInformer } = await import(require.resolve(NAME));

await run(`${NAME} ${require(`${NAME}/package.json`).version}, `, () => {
  const config = new KubeConfig();
  // It refuses plain HTTP unless it is told not to verify TLS.
  config.loadFromClusterAndUser(
    { name: "replay", server: process.env.BENCH_URL, skipTLSVerify: true },
    { name: "replay" },
  );
  const api = config.makeApiClient(CoreV1Api);
  const informer = makeInformer(config, "/api/v1/pods", () => api.listPodForAllNamespaces());
  informer.on("add", handle);
  informer.on("update", handle);
  informer.on("error", console.error);
  informer.start();
  return () => informer.list().length;
});
