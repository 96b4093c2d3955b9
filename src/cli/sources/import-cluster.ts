import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { DECLARED } from '../../cluster/client/read-fleet';
import { Snapshot } from '../../cluster/client/snapshot';
import { unique } from '../../fleet/collections';
import * as kinds from '../../fleet/kinds';
import { namespacesOf } from '../../fleet/objects';
import { ImportOptions, ImportResult } from '../../import';
import { importFleet } from '../../import/live';
import { INGRESS } from '../../import/live/legacy';

/** `import --from-cluster`. It only lists, and never Secrets. */
export async function importCluster(connection: ClusterOptions, options: ImportOptions): Promise<ImportResult> {
  const snapshot = new Snapshot(await Cluster.connect(connection));
  const asked = options.namespace ? [options.namespace] : [];
  await Promise.all([
    snapshot.listEverywhere(kinds.DEPLOYMENT, asked),
    ...DECLARED.map((kind) => (asked.length ? snapshot.listIn(kind, asked) : snapshot.listEverywhere(kind))),
  ]);
  const fleet = snapshot.fleet();
  const controllers = fleet.controllers.filter(({ namespace }) => !asked.length || asked.includes(namespace));
  const namespaces = [...namespacesOf(fleet.pools), ...controllers.map(({ namespace }) => namespace)];
  const ofLegacy = controllers.filter(({ family }) => family === 'legacy').map(({ namespace }) => namespace);
  const clusterWide = ofLegacy.length
    ? [kinds.WEBHOOK_CONFIGURATIONS[0], kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING]
    : [];
  await Promise.all([
    ...[kinds.SERVICE_ACCOUNT, kinds.ROLE, kinds.ROLE_BINDING].map((kind) => snapshot.listIn(kind, namespaces)),
    ...[kinds.SERVICE, INGRESS].map((kind) => snapshot.listIn(kind, ofLegacy)),
    ...clusterWide.map((kind) => snapshot.listEverywhere(kind)),
  ]);

  // An app that lacked a part of the fleet would look whole. Only a team does without Deployments.
  const hidden = snapshot.refused.filter(({ type, namespace }) =>
    asked.length ? type !== kinds.DEPLOYMENT && (namespace || !snapshot.sees(type, asked[0])) : true,
  );
  if (hidden.length) {
    const names = unique(hidden.map(({ type }) => type.kind)).join(', ');
    throw new Error(
      `nothing was imported: you may not list ${names}. Ask for that right, or name a --namespace of yours`,
    );
  }
  return importFleet(snapshot.fleet(), options);
}
