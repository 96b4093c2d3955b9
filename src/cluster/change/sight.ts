import { definitionOf, servedAmong } from './manifests';
import { ASK_FOR_RIGHT } from './trials/rights';
import { groupBy, unique } from '../../fleet/collections';
import { INSTALL_OPERATOR } from '../../fleet/external-secrets';
import { Fleet } from '../../fleet/fleet';
import { CRD, DEPLOYMENT, familyOf, isPool, NAMESPACE } from '../../fleet/kinds';
import { groupOf, isA, KubeObject, namespacesOf, reference, titlesOf } from '../../fleet/objects';
import { errorOn, FleetChange, warningOn } from '../../rules/change/change';
import { Finding } from '../../rules/finding';
import { ADMISSION_POLICY, EXTERNAL_SECRETS } from '../../upstream';
import { Cluster } from '../client/cluster';
import { readFleet } from '../client/read-fleet';
import { Snapshot } from '../client/snapshot';

// What a change is worked out from, and what it means when the user may not see a part of that.

const PROVIDERS: Readonly<Record<string, string>> = {
  'cert-manager.io': 'Install cert-manager first, or bring a certificate of your own, as with WebhookCertificate.',
  [groupOf(ADMISSION_POLICY)]: "The guards need Kubernetes 1.30. Set the controller's kubernetesVersion.",
  [EXTERNAL_SECRETS]: INSTALL_OPERATOR,
  'monitoring.coreos.com': 'Install the Prometheus Operator first, or turn the monitors off.',
};

/** The fleet, with the live versions of the manifests and their namespaces. */
export async function snapshotFor(cluster: Cluster, manifests: readonly KubeObject[]): Promise<Snapshot> {
  const snapshot = new Snapshot(cluster);
  const namespaces = namespacesOf(manifests);
  await readFleet(snapshot, namespaces, manifests);
  await snapshot.get(namespaces.map((name) => reference(NAMESPACE, name)));
  return snapshot;
}

export function* checkReadable(fleet: Fleet, manifests: readonly KubeObject[]): Generator<Finding> {
  const hidden = manifests.filter((object) => !fleet.find(object) && !fleet.lacks(object));
  if (hidden.length) yield errorOn(hidden, 'missing-right', `You may not get ${titlesOf(hidden)}.`, ASK_FOR_RIGHT);
}

export function* checkControllersSeen({ after, changed }: FleetChange): Generator<Finding> {
  const pools = changed.filter(
    (object) => isPool(object) && !after.sees(DEPLOYMENT) && !after.watchersOf(object).length,
  );
  const message = `You may not list Deployments, so the controller of ${titlesOf(pools)} and its version were not checked.`;
  if (pools.length) yield warningOn(pools, 'unchecked', message);
}

export async function checkKinds(cluster: Cluster, manifests: readonly KubeObject[]): Promise<Finding[]> {
  const crds = manifests.filter((object) => isA(object, CRD));
  const served = new Set(await servedAmong(cluster, manifests));
  const unknown = manifests.filter((object) => !served.has(object) && !definitionOf(object, crds));
  return [...groupBy(unknown, (object) => object.apiVersion)].map(([apiVersion, group]) => {
    const message = `The cluster does not serve ${unique(group.map(({ kind }) => kind)).join(' or ')} in ${apiVersion}.`;
    const fix = familyOf(group[0]) ? 'Apply the controller, with its CRDs, first.' : PROVIDERS[groupOf(group[0])];
    return errorOn(group, 'not-served', message, fix ?? 'Check the spelling, or install its CRD first.');
  });
}
