import { defineChart } from './chart';
import {
  bare,
  CREDENTIAL_KEYS,
  fields,
  inert,
  KeySchema,
  KeyTable,
  listOf,
  mapOf,
  OLDER_CHART,
  oneOf,
  quoted,
  readBy,
  TEXT,
  typed,
  under,
} from './keys';
import {
  CLEANUP,
  CREATED_OBJECTS,
  DEFAULT_VERSION,
  NEWEST_MINOR,
  RUNNER_IMAGE,
  RUNNER_SCRIPT,
  spanOf,
} from '../../upstream/scale-set';

const MODE_OBJECTS = ['kubernetesModeRole', 'kubernetesModeRoleBinding', 'kubernetesModeServiceAccount'];
const OWN_OBJECTS = ['autoscalingRunnerSet', ...Object.keys(CLEANUP)];

const dropped = (schema: KeySchema): KeySchema => ({ ...schema, handling: 'dropped' });
const metadataKeys = (prefix: string, values = TEXT): KeyTable =>
  under(prefix, { labels: mapOf(values), annotations: mapOf(values) });

const resourceMetaKeys = (objects: string[]): KeyTable =>
  Object.assign({}, ...objects.map((one) => metadataKeys(`resourceMeta.${one}`)));

const PROXY_KEYS: KeyTable = {
  'http.url': bare(),
  'http.credentialSecretRef': bare(),
  'https.url': bare(),
  'https.credentialSecretRef': bare(),
};

export function isKubernetesMode(values: any): boolean {
  return ['kubernetes', 'kubernetes-novolume'].includes(values.containerMode?.type);
}

export function hasWorkVolume(values: any): boolean {
  return !!values.template?.spec?.volumes?.some((volume: any) => volume.name === 'work');
}

const IN_RUNNER = 'set it on the container named runner, in template.spec.containers';
const OWN_DAEMON = 'the chart has no settings for the daemon; remove containerMode and write the whole pod';
const AS_LABELS = 'use scaleSetLabels for more runs-on labels';

export const SCALE_SET = defineChart({
  name: 'gha-runner-scale-set',
  version: DEFAULT_VERSION,
  newestMinor: NEWEST_MINOR,
  distinctiveKeys: [
    ...['githubConfigUrl', 'githubConfigSecret', 'runnerScaleSetName', 'controllerServiceAccount', 'containerMode'],
    ...['listenerTemplate', 'minRunners', 'maxRunners'],
  ],
  keys: {
    githubConfigUrl: TEXT,
    githubConfigSecret: { ...fields(CREDENTIAL_KEYS), or: bare() },
    runnerScaleSetName: bare(),
    runnerGroup: bare(),
    scaleSetLabels: { ...dropped(listOf(TEXT)), span: spanOf('runnerLabels') },
    minRunners: dropped({ type: 'integer' }),
    maxRunners: dropped({ type: 'integer' }),
    nameOverride: inert('no template of the chart uses it'),
    ...readBy(
      { since: '0.11.0' },
      { namespaceOverride: bare(), labels: mapOf(quoted()), annotations: mapOf(), ...resourceMetaKeys(OWN_OBJECTS) },
    ),
    ...readBy(spanOf('childMetadata'), resourceMetaKeys(Object.keys(CREATED_OBJECTS))),
    'controllerServiceAccount.name': bare(),
    'controllerServiceAccount.namespace': bare(),
    ...under('containerMode', {
      type: { ...oneOf(['dind', 'kubernetes', 'kubernetes-novolume']), unset: ['none', 'default'] },
      kubernetesModeWorkVolumeClaim: typed('k8s.PersistentVolumeClaimSpec'),
      kubernetesModeAdditionalRoleRules: listOf(typed('k8s.PolicyRule')),
      kubernetesModeServiceAccount: OLDER_CHART,
    }),
    ...under('githubServerTLS', {
      'certificateFrom.configMapKeyRef': fields({ name: bare(), key: bare() }, ['name', 'key']),
      runnerMountPath: TEXT,
    }),
    ...under('proxy', { ...PROXY_KEYS, noProxy: dropped(listOf(TEXT)) }),
    ...readBy(
      spanOf('vault'),
      under('keyVault', {
        type: oneOf(['azure_key_vault']),
        ...under('proxy', { ...PROXY_KEYS, noProxy: listOf(TEXT) }),
        ...under('azureKeyVault', { url: bare(), tenantId: bare(), clientId: bare(), certificatePath: bare() }),
        'azureKeyVault.secretKey': inert('the CRD has no such field'),
      }),
    ),
    listenerTemplate: typed('k8s.PodTemplateSpec'),
    listenerMetrics: { ...typed('scale-set.ListenerMetrics'), span: spanOf('listenerMetrics') },
    listenerConfig: { ...typed('scale-set.ListenerConfig'), span: spanOf('listenerConfig') },
    ...metadataKeys('template.metadata'),
    'template.spec': typed('k8s.PodSpec', {
      containers: [{ name: 'runner', image: RUNNER_IMAGE, command: [RUNNER_SCRIPT] }],
    }),
  },
  gates: [
    {
      keys: ['containerMode.kubernetesModeWorkVolumeClaim'],
      isOpen: (values) => values.containerMode?.type === 'kubernetes' && !hasWorkVolume(values),
      needs: 'containerMode.type: kubernetes, and no volume named work in the template',
    },
    {
      keys: ['containerMode.kubernetesModeAdditionalRoleRules', ...MODE_OBJECTS.map((name) => `resourceMeta.${name}`)],
      isOpen: (values) => isKubernetesMode(values) && !values.template?.spec?.serviceAccountName,
      needs: 'a kubernetes container mode, and no template.spec.serviceAccountName',
    },
    {
      keys: ['resourceMeta.noPermissionServiceAccount'],
      isOpen: (values) => !isKubernetesMode(values) && !values.template?.spec?.serviceAccountName,
      needs: 'no kubernetes container mode, and no template.spec.serviceAccountName',
    },
    {
      keys: ['resourceMeta.githubConfigSecret'],
      isOpen: (values) => typeof values.githubConfigSecret !== 'string',
      needs: 'credentials in githubConfigSecret',
    },
    {
      keys: ['keyVault.azureKeyVault', 'keyVault.proxy'],
      isOpen: (values) => values.keyVault?.type,
      needs: 'keyVault.type',
    },
  ],
  hints: {
    runnerLabels: AS_LABELS,
    runnerScaleSetLabels: AS_LABELS,
    image: IN_RUNNER,
    env: IN_RUNNER,
    resources: IN_RUNNER,
    spec: 'move it to template.spec',
    replicaCount: 'use minRunners and maxRunners',
    replicas: 'use minRunners and maxRunners',
    minReplicas: 'use minRunners',
    maxReplicas: 'use maxRunners',
    podAnnotations: 'move it to template.metadata.annotations',
    podLabels: 'move it to template.metadata.labels',
    fullnameOverride: 'use runnerScaleSetName',
    nameOverride: 'use runnerScaleSetName',
    name: 'use runnerScaleSetName',
    namespace: 'use namespaceOverride',
    group: 'use runnerGroup',
    labels: 'write Kubernetes labels as {key: …}, and runs-on labels in scaleSetLabels',
    'proxy.url': 'move it to proxy.https.url',
    dind: OWN_DAEMON,
    'containerMode.dind': OWN_DAEMON,
    serviceAccount: 'use template.spec.serviceAccountName, or annotate the generated account in resourceMeta',
    'containerMode.kubernetesModeServiceAccount':
      'from release 0.11.0 on, move it to resourceMeta.kubernetesModeServiceAccount',
    scheduledOverrides: 'the chart has no schedule; RunnerScaleSet has one, in minRunnersSchedule',
  },
});
