import { garoPools, legacyPools, scaleSets } from './support/fleets';
import { secret } from './support/objects';
import { ContainerMode, GitHubAuth, RunnerScaling } from '../../src';
import { poolWithParts } from '../../src/cluster/change/one-pool';
import { titleOf } from '../../src/fleet/objects';

const titles = (objects: any[]) => objects.map(titleOf).sort();
const common = {
  networkIsolation: { apiServer: [{ cidr: '192.0.2.1/32' }] },
  blockDrains: true,
  jobRules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
};
const inPods = { containerMode: ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } }) };
const external = { auth: GitHubAuth.fromExternalSecret({ credentials: 'token', store: 'vault', remoteKey: 'github' }) };

test.each([
  ['a scale set', scaleSets, { ...common, ...inPods }],
  ['a scale set with Helm’s names', scaleSets, { helmNames: true }],
  ['a legacy pool', legacyPools, { ...common, scaling: RunnerScaling.auto({ maxRunners: 2, percentageBusy: {} }) }],
  ['a legacy pool with job pods', legacyPools, { ...inPods, ...external }],
  ['a garo pool', garoPools, common],
])('%s has as parts all that its construct adds, and no more', (_, fleet, props) => {
  const others = titles(fleet({ other: props }, { namespace: 'arc' }));
  const all = fleet({ other: props, build: props }, { namespace: 'arc' });
  // The guards go with the controller, even a binding that names one pool.
  const added = titles(all.filter(({ kind }) => kind !== 'ValidatingAdmissionPolicyBinding'));
  expect(titles(poolWithParts(all, 'build'))).toEqual(added.filter((title) => !others.includes(title)));
});

test("the user's own Secret is no part, though only one pool uses it", () => {
  const all = [...garoPools({ build: { auth: GitHubAuth.fromSecretName('own') } }), secret('own', 'ci', {})];
  expect(titles(poolWithParts(all, 'ci/Build'))).toEqual([
    'GithubActionRunner ci/build',
    'ServiceAccount ci/build-garo-job',
  ]);
});
