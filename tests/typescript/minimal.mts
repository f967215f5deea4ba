// Must compile with no other package's types, not even Node's.

import { connect } from "deckwatch";
import { FakeCluster } from "deckwatch/testing";

export async function count(): Promise<number> {
  await using fake = new FakeCluster();
  await using cluster = await connect({ kubeconfig: fake.kubeconfig });
  const pods = cluster.watch("pods");
  await pods.synced();
  // @ts-expect-error -- a size is no text
  pods.size satisfies string;
  return pods.size;
}
