import { posix } from 'node:path';
import { Installation } from './pool';
import { foldKubernetesMode } from './runner-pod';
import { CheckedObject } from '../../check/checked';
import { RESERVED_LABEL } from '../../check/scale-set/values';
import { CREDENTIAL_KEYS } from '../../sources/charts/keys';
import { compact, unless, valueAt } from '../../sources/data';
import { hookRules, named, releaseOfTag, variableIn } from '../../upstream';
import { CLEANUP, CREATED_OBJECTS, PART_OF, REGISTERED, tlsAdditions, VERSION_LABEL } from '../../upstream/scale-set';
import { withoutAdditions } from '../common/fold';
import { ownMetadata } from '../common/metadata';
import { Pod, without } from '../common/pod';

/** Gives an object of the pool's namespace from among the inputs, which then counts as imported. */
export type Companion = (kind: string, name: string | undefined) => any;

/** The values from which the chart would render an AutoscalingRunnerSet, and where that is installed. */
export function valuesOfScaleSet(
  { object, reporter }: CheckedObject,
  find: Companion,
): [values: Record<string, unknown>, Installation] {
  const { metadata, spec } = object;
  const nameOf = (key: keyof typeof CLEANUP): string | undefined => metadata.annotations?.[CLEANUP[key].annotation];
  const companions = Object.fromEntries(
    Object.entries(CLEANUP).map(([key, { kind, annotation }]) => [key, find(kind, metadata.annotations?.[annotation])]),
  );

  const account = spec.template.spec.serviceAccountName;
  const isGenerated =
    account && [nameOf('noPermissionServiceAccount'), nameOf('kubernetesModeServiceAccount')].includes(account);
  const pod = {
    metadata: { ...spec.template.metadata, ...ownMetadata(spec.template.metadata) },
    spec: { ...spec.template.spec, serviceAccountName: isGenerated ? undefined : account },
  };
  const [githubServerTLS, plain] = foldCertificate(pod, spec.githubServerTLS);
  const [containerMode, template] = isGenerated ? foldKubernetesMode(plain) : [undefined, plain];
  if (containerMode && !companions.kubernetesModeRole) {
    const consequence = 'the app gives the runners only the rights that the container mode needs';
    const message = 'has a Role that is not among these files';
    reporter.note('spec.template.spec.serviceAccountName', message, consequence, 'give it too');
  }

  const own = ownMetadata(metadata);
  const [subject] = [companions.managerRoleBinding?.subjects].flat();
  const { runnerScaleSetLabels, vaultConfig, ...same } = without<any>(spec, /Metadata$|^autoscalingListener$/)!;
  const values = {
    ...same,
    runnerScaleSetName: scaleSetNameOf(object),
    githubConfigSecret:
      credentialsIn(companions.githubConfigSecret, spec.githubConfigSecret) ?? spec.githubConfigSecret,
    controllerServiceAccount: subject && { name: subject.name, namespace: subject.namespace },
    scaleSetLabels: runnerScaleSetLabels,
    keyVault: vaultConfig,
    githubServerTLS,
    template,
    containerMode: containerMode && {
      ...containerMode,
      kubernetesModeAdditionalRoleRules: addedRules(companions.kubernetesModeRole, containerMode.type),
    },
    labels: without(own.labels, RESERVED_LABEL),
    annotations: own.annotations,
    resourceMeta: {
      ...Object.fromEntries(
        Object.entries(companions).map(([key, one]) => [key, beyond(own, ownMetadata(one?.metadata))]),
      ),
      ...Object.fromEntries(Object.entries(CREATED_OBJECTS).map(([key, field]) => [key, ownMetadata(spec[field])])),
    },
  };
  const isFromChart = nameOf('managerRole')?.endsWith(`-${PART_OF.pool}-manager`);
  const { name, namespace, labels } = metadata;
  return [
    values,
    { name, namespace, release: isFromChart ? name : undefined, version: releaseOfTag(labels?.[VERSION_LABEL]) },
  ];
}

/** A pool that has lost its `runnerScaleSetName` still has that name in GitHub. */
function scaleSetNameOf({ metadata, spec }: CheckedObject['object']): string | undefined {
  return unless(spec.runnerScaleSetName || metadata.annotations?.[REGISTERED.name], metadata.name);
}

function beyond(
  shared: ReturnType<typeof ownMetadata>,
  { labels, annotations }: ReturnType<typeof ownMetadata>,
): object {
  const rest = (own: object = {}, others: object = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(own).filter(([key, value]) => Reflect.get(others, key) !== value));
  return {
    labels: without(rest(labels, shared.labels), RESERVED_LABEL),
    annotations: rest(annotations, shared.annotations),
  };
}

function credentialsIn(secret: any, name: string): object | undefined {
  if (secret?.metadata.name !== name) return undefined;
  const read = (key: string): string | undefined =>
    secret.stringData?.[key] ?? (secret.data?.[key] && Buffer.from(String(secret.data[key]), 'base64').toString());
  return compact(Object.fromEntries(Object.keys(CREDENTIAL_KEYS).map((key) => [key, read(key)])));
}

function foldCertificate(pod: Pod, tls: object | undefined): [object | undefined, Pod] {
  const runner = named(pod.spec!.containers, 'runner');
  const file = variableIn(runner, 'NODE_EXTRA_CA_CERTS')?.value;
  const mounted = { ...tls, runnerMountPath: file && posix.dirname(file) };
  const additions = tlsAdditions(mounted);
  const hasAll = (['env', 'volumeMounts'] as const).every((list) =>
    additions[list].every(({ name }) => named<{ name: string }>(runner?.[list], name)),
  );
  return additions.env.length && hasAll ? [mounted, withoutAdditions(pod, additions)] : [tls, pod];
}

function addedRules(role: unknown, mode: 'kubernetes' | 'kubernetes-novolume'): unknown[] | undefined {
  const rightsOf = (rule: any): string[] => {
    const [groups, resources, verbs] = ['apiGroups', 'resources', 'verbs'].map((key) => [rule?.[key]].flat());
    return groups.flatMap((group) => resources.flatMap((type) => verbs.map((verb) => `${group} ${type} ${verb}`)));
  };
  const needed = new Set(hookRules({ makesJobs: mode === 'kubernetes' }).flatMap(rightsOf));
  return unless(
    [valueAt(role, 'rules') ?? []].flat().filter((rule) => rightsOf(rule).some((right) => !needed.has(right))),
  );
}
