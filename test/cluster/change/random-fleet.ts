import { ApiObject, App, Chart } from 'cdk8s';
import fc from 'fast-check';
import {
  ContainerMode,
  GaroOperator,
  GaroRunnerPool,
  GitHubAuth,
  GitHubScope,
  RunnerDeployment,
  RunnerScaleSet,
  RunnerScaling,
  ScaleSetController,
  LegacyController,
  WebhookCertificate,
} from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { selfSigned } from '../support/certificates';
import { officeHours } from '../support/fleets';
import { secret, unserved } from '../support/objects';

const EXTERNAL = 'external-secrets.io/v1';

/** The objects that a user declares beside the pools, by the setting that makes a pool use them. */
export const extrasIn = (namespace: string) => ({
  own: [secret('own', namespace, { github_token: 'ghp_own' })],
  synced: [
    {
      ...reference({ apiVersion: EXTERNAL, kind: 'ExternalSecret' }, 'synced', namespace),
      spec: { secretStoreRef: { name: 'vault' }, data: [{ secretKey: 'github_token', remoteRef: { key: 'ci' } }] },
    },
    { ...reference({ apiVersion: EXTERNAL, kind: 'SecretStore' }, 'vault', namespace), spec: {} },
  ],
  claim: [
    {
      ...reference(kinds.CLAIM, 'tools', namespace),
      spec: { accessModes: ['ReadOnlyMany'], resources: { requests: { storage: '1024Mi' } } },
    },
  ],
  urgent: [{ ...reference(kinds.PRIORITY_CLASS, namespace), value: 5 }],
  jobPod: [secret('npm', namespace, { token: 'npm' }), reference(kinds.SERVICE_ACCOUNT, 'jobs', namespace)],
});

export type Extra = keyof ReturnType<typeof extrasIn>;

const poolSettings = fc.record({
  family: fc.constantFrom('scale-set', 'scale-set', 'scale-set', 'legacy', 'garo'),
  image: fc.constantFrom('r:1', 'r:2'),
  maxRunners: fc.constantFrom(3, 9),
  auth: fc.constantFrom('inline', 'inline', 'own', 'synced'),
  claim: fc.boolean(),
  urgent: fc.boolean(),
  jobPod: fc.boolean(),
  scales: fc.boolean(),
});

type Pool = (typeof poolSettings extends fc.Arbitrary<infer T> ? T : never) & Record<string, any>;

export interface FleetState {
  /** The id of the scale-set controller's construct. Without one, the pools still name the account `arc`. */
  controller?: string;
  pools: Record<string, Pool>;
  extras: Extra[];
}

const EXTRAS = Object.keys(extrasIn('')) as Extra[];
const poolId = fc.constantFrom('a', 'b', 'c');

export const fleets: fc.Arbitrary<FleetState> = fc.record({
  controller: fc.constant('Arc'),
  pools: fc.dictionary(poolId, poolSettings, { minKeys: 2, noNullPrototype: true }),
  extras: fc.constant(EXTRAS),
});

export type Edit =
  | { set: string; to?: Pool }
  | { mistake: string; props: object }
  | { drop: Extra[] }
  | { restore: Extra }
  | { controller?: string };

export const edits: fc.Arbitrary<Edit> = fc.oneof(
  { weight: 4, arbitrary: fc.record({ set: poolId, to: poolSettings }) },
  { weight: 2, arbitrary: fc.record({ set: poolId }) },
  { weight: 3, arbitrary: fc.record({ drop: fc.subarray(EXTRAS, { minLength: 1 }) }) },
  // An ExternalSecret that comes back would wait for an operator.
  { weight: 1, arbitrary: fc.record({ restore: fc.constantFrom<Extra>('own', 'claim', 'urgent', 'jobPod') }) },
  { weight: 1, arbitrary: fc.record({ controller: fc.constantFrom('Arc', 'Renamed', undefined) }) },
  {
    weight: 2,
    arbitrary: fc.record({
      mistake: poolId,
      props: fc.constantFrom({ auth: 'absent' }, { account: 'nobody' }, { runsOn: 'team' }, { group: 'other' }),
    }),
  },
);

export function edited(state: FleetState, edit: Edit): FleetState {
  const { pools, extras } = state;
  if ('set' in edit) {
    const { [edit.set]: _old, ...others } = pools;
    return { ...state, pools: edit.to ? { ...others, [edit.set]: edit.to } : others };
  }
  if ('mistake' in edit) {
    const pool = pools[edit.mistake];
    return pool ? { ...state, pools: { ...pools, [edit.mistake]: { ...pool, ...edit.props } } } : state;
  }
  if ('drop' in edit) return { ...state, extras: extras.filter((extra) => !edit.drop.includes(extra)) };
  if ('restore' in edit) return { ...state, extras: [...new Set([...extras, edit.restore])] };
  return { ...state, controller: edit.controller };
}

/** The user's own objects that a pool with these settings uses. */
export function extrasUsedBy({ family, auth, claim, urgent, jobPod }: Pool): Extra[] {
  const uses = {
    own: auth === 'own',
    synced: auth === 'synced',
    claim,
    urgent,
    jobPod: jobPod && family === 'scale-set',
  };
  return EXTRAS.filter((extra) => uses[extra]);
}

let caBundle: string;

/** With `isTeam`, only the pools. */
export function synthesise({ controller: id, pools, extras }: FleetState, namespace: string, isTeam = false): any[] {
  const app = new App();
  const [platform, chart] = ['Platform', 'Pools'].map((name) => new Chart(app, name, { namespace }));
  const watching = { watchNamespace: namespace, includeCrds: false };
  const families = Object.values(pools).map(({ family }) => family);
  const home = `${namespace}-system`;
  if (id) new ScaleSetController(platform, id, { ...watching, namespace: home });
  caBundle ??= selfSigned('DNS:webhook').cert;
  const webhookCertificate = WebhookCertificate.fromSecret({ secretName: 'serving', caBundle });
  const token = GitHubAuth.token('ghp_inline');
  const legacy =
    families.includes('legacy') &&
    new LegacyController(platform, 'Legacy', { ...watching, auth: token, webhookCertificate });
  const garo =
    families.includes('garo') &&
    new GaroOperator(platform, 'Garo', { watchNamespaces: [namespace], includeCrds: false });
  if (legacy) new ApiObject(platform, 'Serving', secret('serving', namespace, {}));

  for (const [name, pool] of Object.entries(pools)) {
    const spec = {
      ...(pool.claim && { volumes: [{ name: 'tools', persistentVolumeClaim: { claimName: 'tools' } }] }),
      ...(pool.urgent && { priorityClassName: namespace }),
    };
    const common = {
      github: GitHubScope.organization(namespace),
      auth: pool.auth === 'inline' ? token : GitHubAuth.fromSecretName(pool.auth),
      image: pool.image,
      template: { spec },
    };
    const { maxRunners } = pool;
    if (pool.family === 'garo') {
      new GaroRunnerPool(chart, `${name}-garo`, { ...common, controller: garo as GaroOperator, maxRunners });
    } else if (pool.family === 'legacy') {
      const scaling = pool.scales ? RunnerScaling.auto({ maxRunners, percentageBusy: {} }) : RunnerScaling.fixed(2);
      new RunnerDeployment(chart, `${name}-legacy`, { ...common, controller: legacy as LegacyController, scaling });
    } else {
      const serviceAccountName = pool.account ?? id?.toLowerCase() ?? 'arc';
      const job = {
        serviceAccountName: 'jobs',
        containers: [{ name: '$job', envFrom: [{ secretRef: { name: 'npm' } }] }],
      };
      new RunnerScaleSet(chart, name, {
        ...common,
        controller: ScaleSetController.fromAttributes(chart, `${name}-arc`, {
          version: '0.14.2',
          namespace: home,
          serviceAccountName,
        }),
        maxRunners,
        runsOn: pool.runsOn,
        runnerGroup: pool.group,
        ...(pool.scales && { minRunnersSchedule: officeHours(['Mon']) }),
        ...(pool.jobPod && { containerMode: ContainerMode.kubernetes({ jobPod: { template: { spec: job } } }) }),
      });
    }
  }
  const own = extras.flatMap((extra): object[] => extrasIn(namespace)[extra]);
  const anchor = [reference(kinds.NAMESPACE, namespace), reference(kinds.CONFIG_MAP, 'settings', namespace)];
  return isTeam ? chart.toJson() : [...anchor, ...platform.toJson().map(unserved), ...chart.toJson(), ...own];
}
