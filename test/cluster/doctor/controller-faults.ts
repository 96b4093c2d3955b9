import { Fault } from './faults';
import * as kinds from '../../../src/fleet/kinds';
import { KubeObject, reference } from '../../../src/fleet/objects';
import { Kind } from '../../../src/upstream';
import { GARO_FINALIZER } from '../../../src/upstream/garo';
import { eventually } from '../../support/control-plane';
import { Api } from '../support/api';
import { selfSigned } from '../support/certificates';
import * as fleet from '../support/helm-fleet';
import { garoPod } from '../support/objects';

const { SCALE_SET_CONTROLLER, LEGACY_CONTROLLER, GARO_OPERATOR } = fleet;

/** A fault that is one edit of a live object, and is mended by undoing the edit. */
function edited(name: string, object: KubeObject, edit: (live: any) => unknown, shows: Fault['shows']): Fault {
  let original: any;
  return {
    name,
    shows,
    cause: async (api) => {
      const { metadata: _, ...live } = await api.get(object);
      original = structuredClone(live);
      edit(live);
      await api.patch(object, live);
    },
    mend: (api) => api.patch(object, original),
  };
}

/** A fault that is mended by applying the object again. */
function removed(name: string, object: KubeObject, shows: Fault['shows']): Fault {
  let original: any;
  return {
    name,
    shows,
    cause: async (api) => {
      original = await api.get(object);
      await api.delete(object);
      await eventually(`${object.kind} to go`, async () => !(await api.get(object)));
    },
    mend: async (api) => {
      await api.create({ ...original, metadata: { ...original.metadata, resourceVersion: undefined } });
      if (original.kind === 'Deployment') await fleet.setReady(api, object);
    },
  };
}

const crd = (kind: Kind) => reference(kinds.CRD, kinds.resourceOf(kind));
const containerOf = (deployment: any) => deployment.spec.template.spec.containers[0];
const ISSUER = reference(kinds.ISSUER, 'arc-actions-runner-controller-selfsigned-issuer', 'actions-runner-system');
const GENEROUS = reference(kinds.ROLE_BINDING, 'generous', 'team');
const setVersion = (api: Api, version: string) =>
  api.patch(reference(kinds.SCALE_SET, 'healthy', 'ci'), {
    metadata: { labels: { 'app.kubernetes.io/version': version } },
  });
const setIssued = (api: Api, condition: object) =>
  api.setStatus(fleet.CERTIFICATE, { conditions: [{ type: 'Ready', ...condition }] });

/** The faults of one round can be present at once. */
export const CONTROLLER_ROUNDS: Fault[][] = [
  [
    removed('a pool without a controller', GARO_OPERATOR, [
      ['no-controller', 'the garo CRDs', 'GithubActionRunner ci/'],
    ]),
    {
      name: 'a pod that waits for a controller that is gone',
      cause: async (api) => {
        const pool = await api.get(reference(kinds.GARO_POOL, 'healthy', 'ci'));
        await api.delete(await api.create(garoPod(pool, 'waiting', 'new', { finalizers: [GARO_FINALIZER] })));
      },
      shows: [['stuck-on-finalizer', 'Pod ci/waiting', 'no ready controller watches it']],
    },
    {
      name: 'a controller that is scaled to zero',
      cause: (api) => api.patch(SCALE_SET_CONTROLLER, { spec: { replicas: 0 } }),
      shows: [['controller-not-ready', 'arc-gha-rs-controller', 'scaled to zero']],
    },
    {
      name: 'a certificate that is not issued',
      cause: async (api) => {
        await api.delete(fleet.SERVING_SECRET);
        await setIssued(api, { status: 'False', message: 'Issuer is not ready' });
      },
      shows: [['certificate-not-issued', 'serving-cert', 'Issuer is not ready']],
      mend: async (api) => {
        await api.create({ ...fleet.SERVING_SECRET, stringData: { 'tls.crt': fleet.SERVING.cert } });
        await setIssued(api, { status: 'True' });
      },
    },
    {
      name: 'an issuer that is not ready',
      cause: (api) =>
        api.setStatus(ISSUER, { conditions: [{ type: 'Ready', status: 'False', reason: 'ErrGetKeyPair' }] }),
      shows: [['issuer-not-ready', 'selfsigned-issuer', 'ErrGetKeyPair']],
      mend: (api) => api.setStatus(ISSUER, { conditions: [{ type: 'Ready', status: 'True' }] }),
    },
    edited(
      'a webhook without an endpoint',
      fleet.WEBHOOK_ENDPOINTS,
      (slice) => (slice.endpoints[0].conditions.ready = false),
      [['webhook-no-endpoint', 'arc-actions-runner-controller-webhook', 'No ready pod']],
    ),
    edited(
      'a webhook without a CA',
      fleet.MUTATING_WEBHOOKS,
      ({ webhooks }) => delete webhooks[1].clientConfig.caBundle,
      [['webhook-no-ca', 'mutating-webhook-configuration', 'caBundle is empty']],
    ),
    {
      ...edited(
        'a stale CRD',
        crd(kinds.SCALE_SET),
        ({ spec }) => delete spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.runnerScaleSetLabels,
        [['crd-stale', 'autoscalingrunnersets.actions.github.com', 'drops spec.runnerScaleSetLabels.']],
      ),
      mend: undefined,
    },
    {
      ...removed('a missing CRD', crd(kinds.EPHEMERAL_RUNNER_SET), [
        ['crd-missing', 'ephemeralrunnersets', 'controller exits'],
      ]),
      mend: undefined,
    },
  ],
  [
    {
      name: 'a controller with no ready pod',
      cause: (api) => fleet.setReady(api, LEGACY_CONTROLLER, false),
      shows: [['controller-not-ready', 'arc-actions-runner-controller', 'None of its pods is ready']],
      mend: (api) => fleet.setReady(api, LEGACY_CONTROLLER),
    },
    edited(
      'a controller that watches another namespace',
      GARO_OPERATOR,
      (live) => (containerOf(live).env[0].value = 'garo-system'),
      [['unwatched-namespace', 'GithubActionRunner ci/', 'No controller watches namespace ci']],
    ),
    edited(
      'a certificate that another CA signed',
      fleet.SERVING_SECRET,
      ({ data }) => (data['tls.crt'] = btoa(selfSigned('DNS:*.actions-runner-system.svc').cert)),
      [['webhook-untrusted', 'serving-cert', 'was not signed by']],
    ),
    {
      ...removed(
        'a missing ClusterRoleBinding',
        reference(kinds.CLUSTER_ROLE_BINDING, 'arc-actions-runner-controller-manager-secrets'),
        [['rbac-missing', 'arc-actions-runner-controller', 'may not list/watch secrets cluster-wide']],
      ),
      mend: undefined,
    },
    {
      ...removed(
        "a legacy controller's missing Secret",
        reference(kinds.SECRET, 'controller-manager', 'actions-runner-system'),
        [['secret-missing', 'controller-manager', 'Deployment actions-runner-system/arc-actions-runner-controller']],
      ),
      mend: undefined,
    },
  ],
  [
    {
      name: 'cert-manager that is not installed',
      cause: async (api) => {
        await api.delete(crd(kinds.CERTIFICATE));
        await eventually('the CRD to go', async () => !(await api.get(crd(kinds.CERTIFICATE))));
      },
      shows: [['cert-manager-missing', 'serving-cert', 'not installed']],
      mend: async (api) => {
        await api.create(fleet.upstreamCrds('cert-manager')[0]);
        const chart = fleet.rendered('actions-runner-controller', 'token-default', '');
        await eventually('the CRD', () => api.create(chart.find(({ kind }) => kind === 'Certificate')));
        await setIssued(api, { status: 'True' });
      },
    },
    {
      name: 'two controllers for one namespace',
      cause: async (api) => {
        const { metadata, ...operator } = await api.get(GARO_OPERATOR);
        await fleet.setReady(
          api,
          await api.create({ ...operator, metadata: { name: 'twin', namespace: metadata.namespace } }),
        );
      },
      shows: [['rival-controllers', 'GithubActionRunner ci/', 'Deployment garo-system/twin']],
      mend: (api) => api.delete(reference(kinds.DEPLOYMENT, 'twin', 'garo-system')),
    },
    edited(
      'an upgrade that stopped halfway',
      SCALE_SET_CONTROLLER,
      (live) => {
        live.spec.replicas = 0;
        containerOf(live).image = 'mirror.example.com/arc:0.13.1';
      },
      [
        ['controller-not-ready', 'arc-gha-rs-controller', 'Starting it now would delete pools'],
        ['version-mismatch', 'AutoscalingRunnerSet ci/', 'runs 0.13.1'],
        ['version-mismatch', 'AutoscalingRunnerSet team/', 'runs 0.13.1'],
      ],
    ),
  ],
  [
    edited(
      'a controller whose role withholds delete',
      reference(kinds.CLUSTER_ROLE, 'arc-gha-rs-controller'),
      (role) => {
        const rule = role.rules.find(({ resources }: any) => resources.includes('autoscalingrunnersets'));
        rule.verbs = rule.verbs.filter((verb: string) => verb !== 'delete');
      },
      [['version-waiting', 'ci/healthy', 'It may not delete pools']],
    ),
    {
      name: 'a pool of another version, which the controller may not delete',
      cause: (api) => setVersion(api, '0.13.1'),
      shows: [['version-waiting', 'ci/healthy', 'is 0.13.1']],
      mend: (api) => setVersion(api, '0.14.2'),
    },
    {
      name: 'the right to delete pools, granted elsewhere',
      cause: (api) =>
        api.create({
          ...GENEROUS,
          roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
          subjects: [{ kind: 'Group', name: 'system:serviceaccounts:arc-systems' }],
        }),
      shows: [['may-delete-pools', 'RoleBinding team/generous', 'ClusterRole cluster-admin']],
      mend: (api) => api.delete(GENEROUS),
    },
  ],
];
