import { Testing } from 'cdk8s';
import { Fault } from './faults';
import { GitHubAuth, RegistryCache } from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { synthPool } from '../../constructs/legacy/fixtures';
import { Api } from '../support/api';
import { createAll, helmScaleSet, namespaceWithAccount, SCALE_SET_CONTROLLER, setReady } from '../support/helm-fleet';
import { autoscaler, garoPod, garoPool, ownedBy, pod, runnerDeployment, secret } from '../support/objects';

export const CANARY = 'ghp_canary';

const scaleSet = (name: string, namespace = 'ci') => reference(kinds.SCALE_SET, name, namespace);
const secretOf = (name: string) => reference(kinds.SECRET, `${name}-gha-rs-github-secret`, 'ci');

export async function addScaleSet(api: Api, name: string, spec: object = {}) {
  await createAll(api, helmScaleSet(name, 'ci'));
  return api.patch(scaleSet(name), { spec });
}

/** A runner of the pool, with its pod. */
export async function addRunner(api: Api, pool: any) {
  const spec = { githubConfigUrl: 'https://github.example.com/acme', githubConfigSecret: 'x', runnerScaleSetId: 1 };
  const runner = await api.create(
    ownedBy(pool, { ...reference(kinds.EPHEMERAL_RUNNER, `${pool.metadata.name}-runner`), spec }),
  );
  return { runner, pod: await api.create(ownedBy(runner, pod(runner.metadata.name))) };
}

function malformed(name: string, stringData: Record<string, string>, cause: string): Fault {
  return {
    name: `a credential Secret with ${name.replaceAll('-', ' ')}`,
    cause: async (api) => {
      await api.create(secret(name, 'ci', stringData));
      await addScaleSet(api, name, { githubConfigSecret: name });
    },
    shows: [['credentials', `Secret ci/${name}`, cause]],
  };
}

function troubledPod(name: string, status: object, shows: Fault['shows'][0]): Fault {
  return {
    name: `a pod that is ${name}`,
    cause: async (api) => api.setStatus((await addRunner(api, await addScaleSet(api, name))).pod, status),
    shows: [shows],
    mend: (api) => api.setStatus(pod(`${name}-runner`, 'ci'), { conditions: null, containerStatuses: null }),
  };
}

function waiting(reason: string) {
  return {
    containerStatuses: [
      {
        name: 'runner',
        image: 'runner:typo',
        imageID: '',
        ready: false,
        restartCount: 0,
        state: { waiting: { reason } },
      },
    ],
  };
}

const APP = { github_app_id: '1', github_app_installation_id: '2', github_app_private_key: CANARY };

/** Each has objects of its own, so all can be present at once. */
export const POOL_FAULTS: Fault[] = [
  {
    name: 'a pool of another minor version',
    cause: async (api) =>
      api.patch(await addScaleSet(api, 'skewed'), { metadata: { labels: { 'app.kubernetes.io/version': '0.13.1' } } }),
    shows: [
      ['version-mismatch', 'ci/skewed', 'is 0.13.1, but Deployment arc-systems/arc-gha-rs-controller runs 0.14.2'],
    ],
  },
  {
    name: 'two pools of one scale set',
    cause: async (api) => {
      await addScaleSet(api, 'twin-a', { runnerScaleSetName: 'twin' });
      await addScaleSet(api, 'twin-b', { runnerScaleSetName: 'TWIN', runnerGroup: 'Default' });
    },
    shows: [['duplicate-scale-set', 'ci/twin-a, AutoscalingRunnerSet ci/twin-b', 'the scale set "twin"']],
  },
  {
    name: 'a pool whose URL was edited',
    cause: async (api) =>
      api.patch(await addScaleSet(api, 'moved'), {
        metadata: { labels: { 'actions.github.com/organization': 'former' } },
      }),
    shows: [['scale-set-edited', 'ci/moved', 'registered with former']],
    mend: (api) => api.patch(scaleSet('moved'), { spec: { githubConfigUrl: 'https://github.example.com/Former/' } }),
  },
  {
    name: 'a pool whose runner group was edited',
    cause: async (api) => {
      await addScaleSet(api, 'regrouped', { runnerGroup: 'new' });
      const { spec: controller } = await api.get(SCALE_SET_CONTROLLER);
      const { image } = controller.template.spec.containers[0];
      const spec = { autoscalingRunnerSetName: 'regrouped', autoscalingRunnerSetNamespace: 'ci', image };
      for (const name of ['a', 'b']) await api.create({ ...reference(kinds.LISTENER, name, 'arc-systems'), spec });
    },
    shows: [['scale-set-edited', 'ci/regrouped', '2 listeners']],
  },
  {
    name: 'a listener that the previous controller made',
    cause: async (api) => {
      const spec = {
        autoscalingRunnerSetName: 'healthy',
        autoscalingRunnerSetNamespace: 'ci',
        image: 'controller:0.14.1',
      };
      await api.create({ ...reference(kinds.LISTENER, 'old-listener', 'arc-systems'), spec });
    },
    shows: [['listener-stale', 'old-listener', 'controller:0.14.1']],
  },
  {
    name: 'a missing Secret that two pools share',
    cause: (api) =>
      Promise.all(['typo-a', 'typo-b'].map((name) => addScaleSet(api, name, { githubConfigSecret: 'github-ap' }))),
    shows: [['secret-missing', 'Secret ci/github-ap', 'ci/typo-a, AutoscalingRunnerSet ci/typo-b']],
  },
  malformed('a-wrong-key', { token: CANARY }, 'neither github_token nor'),
  malformed('a-line-break', { github_token: `${CANARY}\n` }, 'line break'),
  malformed('token-and-app', { ...APP, github_token: CANARY }, 'both a token and a GitHub App'),
  malformed(
    'an-exponent',
    { ...APP, github_app_installation_id: '1.2e+07' },
    'github_app_installation_id must be digits',
  ),
  malformed('no-pem', APP, 'github_app_private_key is not an RSA private key'),
  {
    name: "a legacy pool's missing Secret",
    cause: (api) => {
      const spec = { organization: 'acme', githubAPICredentialsFrom: { secretRef: { name: 'tenant' } } };
      return api.create(runnerDeployment('tenant', 'ci', { template: { spec } }));
    },
    shows: [['secret-missing', 'Secret ci/tenant', 'RunnerDeployment ci/tenant']],
  },
  {
    name: 'a garo token under another key',
    cause: (api) =>
      createAll(api, [
        secret('garo', 'ci', { other: CANARY }),
        garoPool('keyed', 'ci', { tokenRef: { name: 'garo', key: 'token' } }),
      ]),
    shows: [['credentials', 'Secret ci/garo', 'no value for the key token']],
  },
  {
    name: 'a garo pool with neither token nor App',
    cause: (api) => api.create(garoPool('anonymous', 'ci', { tokenRef: undefined })),
    shows: [['credentials', 'ci/anonymous', 'no tokenRef']],
    mend: (api) => api.patch(garoPool('anonymous', 'ci'), garoPool('anonymous', 'ci')),
  },
  {
    name: 'a missing runner account',
    cause: (api) => addScaleSet(api, 'nobody', { template: { spec: { serviceAccountName: 'builder' } } }),
    shows: [['missing-reference', 'ServiceAccount ci/builder', 'ci/nobody']],
  },
  {
    name: 'a ConfigMap without the key that a runner reads',
    cause: async (api) => {
      await api.create({ ...reference(kinds.CONFIG_MAP, 'settings', 'ci'), data: { other: '' } });
      const env = [{ name: 'TOKEN', valueFrom: { configMapKeyRef: { name: 'settings', key: 'token' } } }];
      await addScaleSet(api, 'unset', { template: { spec: { containers: [{ name: 'runner', env }] } } });
    },
    shows: [['reference-malformed', 'ConfigMap ci/settings', 'lacks the key token']],
  },
  {
    name: 'a Secret without the key that a runner reads',
    cause: (api) => {
      const env = [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'deploy', key: 'token' } } }];
      const template = { spec: { containers: [{ name: 'runner', env }] } };
      return Promise.all([
        api.create(secret('deploy', 'ci', { other: CANARY })),
        addScaleSet(api, 'keyless', { template }),
      ]);
    },
    shows: [['secret-malformed', 'Secret ci/deploy', 'lacks the key token']],
  },
  {
    name: 'a missing claim and PriorityClass',
    cause: (api) => {
      const volumes = [{ name: 'tools', persistentVolumeClaim: { claimName: 'tools' } }];
      return addScaleSet(api, 'classy', { template: { spec: { priorityClassName: 'urgent', volumes } } });
    },
    shows: [
      ['missing-reference', 'PersistentVolumeClaim ci/tools', 'ci/classy'],
      ['missing-reference', 'PriorityClass urgent', 'ci/classy'],
    ],
    mend: (api) =>
      api.patch(scaleSet('classy'), { spec: { template: { spec: { priorityClassName: null, volumes: null } } } }),
  },
  {
    name: 'two autoscalers of one pool',
    cause: (api) => api.create(autoscaler('second', 'ci', { name: 'healthy' })),
    shows: [['rival-autoscalers', 'ci/second', 'RunnerDeployment ci/healthy']],
    mend: (api) => api.delete(autoscaler('second', 'ci', {})),
  },
  {
    name: 'a cache that is down',
    cause: (api) => {
      const chart = Testing.chart();
      new RegistryCache(chart, 'Images', { namespace: 'caches', name: 'images' });
      return createAll(api, Testing.synth(chart));
    },
    shows: [['cache-down', 'Deployment caches/images', 'no ready pod']],
    mend: (api) => setReady(api, reference(kinds.DEPLOYMENT, 'images', 'caches')),
  },
  {
    name: 'a pool that binds its rights to the wrong account',
    cause: (api) => {
      const objects = JSON.stringify(helmScaleSet('unbound', 'team')).replaceAll(
        '"arc-gha-rs-controller"',
        '"arc-controller"',
      );
      return createAll(api, [...namespaceWithAccount('team'), ...JSON.parse(objects)]);
    },
    shows: [
      [
        'controller-account',
        'team/unbound',
        "team/unbound-gha-rs-manager gives the pool's rights to arc-systems/arc-controller",
      ],
    ],
  },
  {
    name: 'a selector that does not match the template',
    cause: (api) => api.create(runnerDeployment('blind', 'ci', { selector: { matchLabels: { app: 'ci' } } })),
    shows: [['selector-mismatch', 'RunnerDeployment ci/blind', "does not match its template's labels"]],
  },
  {
    name: 'a legacy pod that was relabelled',
    cause: async (api) => {
      const { spec } = runnerDeployment('', '', { selector: { matchLabels: { app: 'ci' } } });
      const pool = await api.create(runnerDeployment('relabelled', 'ci'));
      const set = await api.create(ownedBy(pool, { ...reference(kinds.RUNNER_REPLICA_SET, 'relabelled-1'), spec }));
      const runner = await api.create(
        ownedBy(set, reference(kinds.RUNNER, 'relabelled-1-a'), { labels: { app: 'ci' } }),
      );
      await api.create(ownedBy(runner, pod('relabelled-1-a', 'ci', { app: 'debug' })));
    },
    shows: [['selector-mismatch', 'Pod ci/relabelled-1-a', 'RunnerReplicaSet ci/relabelled-1']],
  },
  {
    name: 'a garo pod that lost its pool label',
    cause: async (api) => {
      const made = await api.create(garoPod(await api.create(garoPool('unlabelled', 'ci')), 'unlabelled-pod', 'new'));
      await api.patch(made, { metadata: { labels: { 'garo.tietoevry.com/pool': null } } });
    },
    shows: [['selector-mismatch', 'Pod ci/unlabelled-pod', 'GithubActionRunner ci/unlabelled']],
  },
  {
    name: 'an autoscaler without a target',
    cause: (api) => api.create(autoscaler('lonely', 'ci', { name: 'gone' })),
    shows: [['missing-reference', 'ci/lonely', 'RunnerDeployment ci/gone']],
  },
  {
    name: 'an autoscaler that names the wrong kind',
    cause: (api) =>
      createAll(api, [runnerDeployment('kind', 'ci'), autoscaler('kind', 'ci', { name: 'kind', kind: 'RunnerSet' })]),
    shows: [['missing-reference', 'ci/kind', 'RunnerSet ci/kind']],
  },
  troubledPod(
    'unschedulable',
    { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '3 Insufficient cpu' }] },
    ['pod-unschedulable', 'ci/unschedulable', '3 Insufficient cpu'],
  ),
  troubledPod('imageless', waiting('ImagePullBackOff'), ['image-pull-failed', 'ci/imageless', 'runner:typo']),
  troubledPod('crashing', waiting('CrashLoopBackOff'), ['pod-failing', 'ci/crashing', 'CrashLoopBackOff']),
  {
    name: 'a runner whose pod the API server refused',
    cause: async (api) => {
      const { runner, pod: made } = await addRunner(api, await addScaleSet(api, 'refused'));
      await api.delete(made);
      await api.setStatus(runner, { phase: 'Failed', ready: false, message: 'violates PodSecurity' });
    },
    shows: [['pool-failing', 'ci/refused', 'violates PodSecurity']],
  },
  {
    name: 'a runner image that GitHub has retired',
    cause: async (api) => api.setStatus(await addScaleSet(api, 'outdated'), { phase: 'Outdated' }),
    shows: [['pool-failing', 'ci/outdated', 'no longer accepts']],
    mend: (api) => api.setStatus(scaleSet('outdated'), { phase: 'Running' }),
  },
  {
    name: 'a minimum above the maximum',
    cause: (api) => addScaleSet(api, 'inverted', { minRunners: 3, maxRunners: 2 }),
    shows: [['min-above-max', 'ci/inverted', 'minRunners (3) exceeds its maxRunners (2)']],
  },
  {
    name: "a pruned legacy pool's credentials",
    cause: (api) => {
      const { objects } = synthPool({ name: 'pruned', auth: GitHubAuth.token(CANARY) });
      return api.create(objects.find(({ kind }) => kind === 'Secret'));
    },
    shows: [['secret-unused', 'Secret ci/pruned-github', 'no pool or runner uses it']],
  },
  {
    name: 'a Role that a change of mode left behind',
    cause: async (api) => {
      const metadata = { name: 'stranded', namespace: 'ci', finalizers: ['actions.github.com/cleanup-protection'] };
      await api.delete(await api.create({ ...reference(kinds.ROLE, ''), metadata }));
    },
    shows: [['stuck-on-finalizer', 'Role ci/stranded', 'no pool names it']],
  },
  {
    name: 'a Secret that was deleted before its pool',
    cause: async (api) => {
      await addScaleSet(api, 'early');
      await api.delete(secretOf('early'));
    },
    shows: [['stuck-on-finalizer', 'Secret ci/early', 'releases it only when']],
    mend: (api) =>
      api.patch(secretOf('early'), { metadata: { finalizers: null } }).then(() => api.delete(scaleSet('early'))),
  },
  {
    name: 'a pool whose deletion does not finish',
    cause: async (api) => {
      const finalizers = ['autoscalingrunnerset.actions.github.com/finalizer'];
      await api.delete(await api.patch(await addScaleSet(api, 'leaving'), { metadata: { finalizers } }));
    },
    shows: [['stuck-on-finalizer', 'AutoscalingRunnerSet ci/leaving', 'has not finished']],
  },
  {
    name: 'a garo pod of an earlier template',
    cause: async (api) => api.create(garoPod(await api.create(garoPool('changed', 'ci')), 'changed-pod', 'old')),
    shows: [['pod-stale', 'ci/changed', 'ci/changed-pod']],
    // The printed command needs a GitHub; the tests of roll paste it.
    mend: (api) => api.delete(pod('changed-pod', 'ci')),
  },
  {
    name: 'a garo pod whose pool was deleted and made again',
    cause: async (api) => {
      const pool = await api.create(garoPool('again', 'ci'));
      await api.delete(
        await api.create(garoPod(pool, 'again-pod', 'new', { finalizers: ['garo.tietoevry.com/runner-registration'] })),
      );
      await api.delete(pool);
      await api.create(garoPool('again', 'ci'));
    },
    shows: [['pod-orphaned', 'Pod ci/again-pod', 'deleted pool ci/again']],
  },
];
