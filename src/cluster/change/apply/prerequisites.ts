import { Verdict } from './verdict';
import { groupBy, someOf, unique } from '../../../fleet/collections';
import { valuesOf } from '../../../fleet/credentials';
import { INSTALL_OPERATOR, isExternalSecret, storeOf, targetOf } from '../../../fleet/external-secrets';
import { CERTIFICATE, CLUSTER_ISSUER, CRD, familyOf, ISSUER, NAMESPACE, SECRET } from '../../../fleet/kinds';
import { creationArguments, Need, needsOf } from '../../../fleet/needs';
import {
  groupOf,
  identityOf,
  isA,
  isTerminating,
  KubeObject,
  namespacesOf,
  reference,
  titleOf,
  titlesOf,
} from '../../../fleet/objects';
import { ADMISSION_POLICY, EXTERNAL_SECRETS } from '../../../upstream';
import { Cluster, unlessForbidden } from '../../client/cluster';
import { definitionOf, servedAmong } from '../manifests';

const PROVIDERS: Readonly<Record<string, string>> = {
  'cert-manager.io':
    'Install cert-manager first, or give the controller a certificate of your own with WebhookCertificate.',
  [groupOf(ADMISSION_POLICY)]: "The guards need Kubernetes 1.30. Set the controller's kubernetesVersion.",
  [EXTERNAL_SECRETS]: INSTALL_OPERATOR,
  'monitoring.coreos.com': 'Install the Prometheus Operator first, or turn the monitors off.',
};

export async function checkKinds(cluster: Cluster, objects: readonly KubeObject[], verdict: Verdict): Promise<void> {
  const crds = objects.filter((object) => isA(object, CRD));
  const served = new Set(await servedAmong(cluster, objects));
  const unknown = objects.filter((object) => !served.has(object) && !definitionOf(object, crds));
  for (const [apiVersion, group] of groupBy(unknown, (object) => object.apiVersion)) {
    const advice = familyOf(group[0]) ? 'Apply the controller, with its CRDs, first.' : PROVIDERS[groupOf(group[0])];
    verdict.problems.push(
      `the cluster does not serve ${unique(group.map(({ kind }) => kind)).join(' or ')} in ${apiVersion}. ${advice ?? 'Check the spelling, or install its CRD first.'}`,
    );
  }
}

/** Gives the namespaces that do not exist yet. */
export async function checkNamespaces(
  cluster: Cluster,
  objects: readonly KubeObject[],
  verdict: Verdict,
): Promise<Set<string>> {
  const used = namespacesOf(objects);
  const live = await unlessForbidden(cluster.get(used.map((name) => reference(NAMESPACE, name))));
  const absent = new Set(live ? used : []);
  for (const namespace of live ?? []) {
    absent.delete(namespace.metadata.name);
    if (isTerminating(namespace)) {
      verdict.problems.push(`${titleOf(namespace)} is being deleted; wait until it is gone.`);
    }
  }
  const created = new Set(objects.filter((object) => isA(object, NAMESPACE)).map(({ metadata }) => metadata.name));
  for (const name of [...absent].filter((candidate) => !created.has(candidate))) {
    verdict.problems.push(
      `namespace ${name} does not exist. Create it: ${cluster.kubectl.command('create', 'namespace', name)}`,
    );
  }
  return absent;
}

export async function checkNeeds(
  cluster: Cluster,
  objects: readonly KubeObject[],
  absentNamespaces: ReadonlySet<string>,
  verdict: Verdict,
): Promise<void> {
  const known = new Map(objects.map((object) => [identityOf(object), object]));
  const promised = new Set(objects.flatMap(secretMadeFrom).map(identityOf));
  const needs = [...objects.flatMap(needsOf), ...objects.flatMap(providerNeed)];
  const groups = [...groupBy(needs, ({ needed }) => identityOf(needed))].filter(
    ([identity]) => !promised.has(identity),
  );
  const outside = groups.filter(([identity]) => !known.has(identity)).map(([, [{ needed }]]) => needed);

  const unreadable = new Set<string>();
  for (const [kind, wanted] of groupBy(outside, (object) => object.kind)) {
    const live = (await cluster.served(wanted[0])) && (await unlessForbidden(cluster.get(wanted)));
    for (const object of live ?? []) known.set(identityOf(object), object);
    if (!live) unreadable.add(kind);
    if (!live) verdict.warnings.push(`could not read ${titlesOf(wanted)}, so it was not checked.`);
  }

  for (const [identity, group] of groups) {
    const [{ needed }] = group;
    const found = known.get(identity);
    const users = someOf(unique(group.map(({ neededBy }) => titleOf(neededBy))));
    const fault = found && group.map((need) => need.fault(valuesOf(found))).find(Boolean);
    if (fault) verdict.problems.push(`${titleOf(needed)} is of no use to ${users}: ${fault}.`);
    if (found || unreadable.has(needed.kind)) continue;
    const { namespace = '' } = needed.metadata;
    const commands = [
      ...(absentNamespaces.has(namespace) ? [['create', 'namespace', namespace]] : []),
      creationArguments(group[0]),
    ];
    const advice = groupOf(needed)
      ? ''
      : ` Create it: ${commands.map((args) => cluster.kubectl.command(...args)).join(' && ')}`;
    verdict.problems.push(`${titleOf(needed)} does not exist, and is needed by ${users}.${advice}`);
  }
}

/** The Secret that another controller will make from this object. */
function secretMadeFrom(object: KubeObject): KubeObject[] {
  const { kind, metadata, spec } = object;
  if (isA(object, CERTIFICATE)) return [reference(SECRET, spec?.secretName, metadata.namespace)];
  return isExternalSecret(object) || kind === 'SealedSecret' ? [targetOf(object)] : [];
}

/** A Certificate needs its issuer, and an ExternalSecret its store. */
function providerNeed(object: KubeObject): Need[] {
  const needed = isExternalSecret(object) ? storeOf(object) : issuerOf(object);
  return needed ? [{ neededBy: object, needed, keys: [], fault: () => undefined }] : [];
}

function issuerOf(object: KubeObject): KubeObject | undefined {
  const { name, kind, group } = (isA(object, CERTIFICATE) && object.spec?.issuerRef) || {};
  if (!name || (group && group !== groupOf(ISSUER))) return undefined;
  return kind === CLUSTER_ISSUER.kind
    ? reference(CLUSTER_ISSUER, name)
    : reference(ISSUER, name, object.metadata.namespace);
}
