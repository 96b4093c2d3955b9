import { Fault } from './faults';
import { addRunner, addScaleSet, CANARY } from './pool-faults';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { eventually } from '../../support/control-plane';
import { Api } from '../support/api';
import { SCALE_SET_CONTROLLER } from '../support/helm-fleet';
import { garoPod, garoPool, ownedBy, pod, runnerDeployment } from '../support/objects';

// The states that the real controllers reach in test/e2e/doctor.test.ts, set by hand.

const RUNNING = { phase: 'Running' };
const enforce = (api: Api, level: string | null) =>
  api.patch(reference(kinds.NAMESPACE, 'team'), {
    metadata: { labels: { 'pod-security.kubernetes.io/enforce': level } },
  });

async function startPod(api: Api, name: string, namespace: string) {
  const runner = await api.get(reference(kinds.EPHEMERAL_RUNNER, name, namespace));
  await api.setStatus(await api.create(ownedBy(runner, pod(name))), RUNNING);
}

export const RUNNER_FAULTS: Fault[] = [
  {
    name: 'a runner that exits as it starts',
    cause: async (api) => {
      const { runner, pod: made } = await addRunner(api, await addScaleSet(api, 'exiting'));
      await api.delete(made);
      const failures = { [made.metadata.uid]: new Date().toISOString() };
      await api.setStatus(runner, { phase: 'Pending', ready: false, failures, message: `no way in with ${CANARY}` });
    },
    shows: [['runner-exits', 'ci/exiting', 'no way in with ***']],
    mend: (api) => startPod(api, 'exiting-runner', 'ci'),
  },
  {
    name: 'a garo runner that has exited',
    cause: async (api) => {
      const made = await api.create(garoPod(await api.create(garoPool('oom', 'ci')), 'oom-pod', 'new'));
      const state = { terminated: { exitCode: 137, reason: 'OOMKilled' } };
      const containerStatuses = [
        { name: 'runner', image: 'runner', imageID: '', ready: false, restartCount: 0, state },
      ];
      await api.setStatus(made, { phase: 'Failed', containerStatuses });
    },
    shows: [['runner-exits', 'ci/oom', 'status 137 (OOMKilled)']],
    mend: (api) => api.delete(pod('oom-pod', 'ci')),
  },
  {
    name: 'a runner with the failures of an older controller',
    cause: async (api) => {
      const { runner, pod: made } = await addRunner(api, await addScaleSet(api, 'aged'));
      await api.setStatus(made, RUNNING);
      const crd = reference(kinds.CRD, kinds.resourceOf(kinds.EPHEMERAL_RUNNER));
      const { spec } = await api.get(crd);
      const older = structuredClone(spec);
      const { failures } = older.versions[0].schema.openAPIV3Schema.properties.status.properties;
      failures.additionalProperties = { type: 'boolean' };
      await api.patch(crd, { spec: older });
      await eventually('the older CRD', () => api.setStatus(runner, { ready: true, failures: { uid: true } }));
      await api.patch(crd, { spec });
    },
    shows: [['runner-unreadable', 'ci/aged-runner', '(0.14.2) cannot read']],
  },
  {
    name: 'a Pod Security level that refuses the pods',
    cause: async (api) => {
      await api.delete((await addRunner(api, await api.get(reference(kinds.SCALE_SET, 'unbound', 'team')))).pod);
      await enforce(api, 'restricted');
    },
    shows: [['pod-security', 'team/unbound', 'break the Pod Security level "restricted"']],
    mend: async (api) => {
      await enforce(api, null);
      await eventually('the level to go', () => startPod(api, 'unbound-runner', 'team').then(() => true));
    },
  },
  {
    name: 'a listener that names a deleted set',
    cause: async (api) => {
      const { image } = (await api.get(SCALE_SET_CONTROLLER)).spec.template.spec.containers[0];
      const spec = { autoscalingRunnerSetName: 'healthy', autoscalingRunnerSetNamespace: 'ci', image };
      await api.create({
        ...reference(kinds.LISTENER, 'dangling', 'arc-systems'),
        spec: { ...spec, ephemeralRunnerSetName: 'healthy-gone' },
      });
    },
    shows: [['listener-dangling', 'ci/healthy', 'EphemeralRunnerSet ci/healthy-gone']],
  },
  {
    name: 'container hooks on an account that may not create pods',
    cause: (api) => {
      const env = [{ name: 'ACTIONS_RUNNER_CONTAINER_HOOKS', value: '/home/runner/k8s/index.js' }];
      return addScaleSet(api, 'hooked', { template: { spec: { containers: [{ name: 'runner', env }] } } });
    },
    shows: [['hook-rights', 'ci/hooked', 'hooked-gha-rs-no-permission may not create']],
  },
  {
    name: "a legacy pool's hooks on such an account",
    cause: (api) => {
      const spec = { organization: 'acme', containerMode: 'kubernetes', serviceAccountName: 'default' };
      return api.create(runnerDeployment('hooked-legacy', 'ci', { template: { spec } }));
    },
    shows: [['hook-rights', 'ci/hooked-legacy', 'ci/default may not create']],
  },
  {
    name: 'the inline credentials of a pool that has moved to a named Secret',
    cause: async (api) => {
      await addScaleSet(api, 'named', { githubConfigSecret: 'healthy-gha-rs-github-secret' });
      await api.delete(reference(kinds.SECRET, 'named-gha-rs-github-secret', 'ci'));
    },
    shows: [['stuck-on-finalizer', 'Secret ci/named', 'has moved to other credentials']],
  },
];
