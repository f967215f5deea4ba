// The official client's informer.

import { handle, onCluster, require, run } from "./probe.mjs";

const NAME = "@kubernetes/client-node";
const { CoreV1Api, KubeConfig, makeInformer } = await import(require.resolve(NAME));

// The informer has no indexes. No pod here moves or goes.
const byNode = new Map();

function receive(pod) {
  if (onCluster) {
    const { nodeName } = pod.spec;
    if (!byNode.has(nodeName)) byNode.set(nodeName, new Set());
    byNode.get(nodeName).add(`${pod.metadata.namespace}/${pod.metadata.name}`);
  }
  handle(pod);
}

await run(`${NAME} ${require(`${NAME}/package.json`).version}, `, () => {
  const config = new KubeConfig();
  if (onCluster) {
    config.loadFromDefault();
  } else {
    // It refuses plain HTTP unless it is told not to verify TLS.
    config.loadFromClusterAndUser(
      { name: "replay", server: process.env.BENCH_URL, skipTLSVerify: true },
      { name: "replay" },
    );
  }
  const api = config.makeApiClient(CoreV1Api);
  const informer = makeInformer(config, "/api/v1/pods", () => api.listPodForAllNamespaces());
  informer.on("add", receive);
  informer.on("update", receive);
  informer.on("error", console.error);
  informer.start();
  return {
    list: () => informer.list(),
    get size() {
      return informer.list().length;
    },
  };
});
