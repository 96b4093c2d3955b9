import { Fleet } from '../../src/fleet/fleet';
import { runnerDeployment } from '../cluster/support/objects';
import { useFiles } from '../import/support';

// Each case follows `newPod` and `newRunnerPodWithContainerMode` of the controller.

const poolWith = (spec) => runnerDeployment('linux', 'ci', { template: { spec: { organization: 'acme', ...spec } } });
const podOf = (spec): any => new Fleet([]).podsOf(poolWith(spec))[0].spec;
const privilegedIn = (spec) =>
  podOf(spec).containers.flatMap(({ name, securityContext }) => (securityContext?.privileged ? name : []));
const SELINUX = { securityContext: { seLinuxOptions: { level: 's0' } } };
const HOOKS = {
  containerMode: 'kubernetes',
  workVolumeClaimTemplate: {
    storageClassName: 'a',
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
  },
};

describe.each<[string, object, string[]]>([
  ['a sidecar', {}, ['docker']],
  ['Docker in the runner', { dockerdWithinRunnerContainer: true, image: 'summerwind/actions-runner-dind' }, ['runner']],
  ['a sidecar under SELinux', SELINUX, []],
  ['Docker in the runner under SELinux', { ...SELINUX, dockerdWithinRunnerContainer: true }, []],
  ['Docker in the runner in Kubernetes mode', { ...HOOKS, dockerdWithinRunnerContainer: true }, []],
  [
    'a container named docker without the sidecar',
    { dockerEnabled: false, containers: [{ name: 'runner' }, { name: 'docker', image: 'a' }] },
    [],
  ],
])('%s', (_, spec, privileged) => {
  const { check } = useFiles();
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };

  test('is as privileged as the controller makes it', () => expect(privilegedIn(spec)).toEqual(privileged));

  test('breaks the baseline level for check exactly then', () => {
    const findings = check([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ci', labels } }, poolWith(spec)]);
    expect(findings.filter(({ code }) => code === 'pod-security')).toHaveLength(privileged.length);
  });
});

test("a shorthand fills what its container leaves empty, and adds to the runner's mounts", () => {
  const [own, short] = ['own', 'short'].map((name) => ({ name, mountPath: `/${name}` }));
  const runner = { name: 'runner', env: [], volumeMounts: [own], resources: { limits: { cpu: '2' } } };
  const resources = { limits: { cpu: '9' }, requests: { cpu: '1' } };
  const env = [{ name: 'A', value: 'b' }];
  expect(podOf({ containers: [runner], env, resources, volumeMounts: [short] }).containers[0]).toMatchObject({
    env,
    volumeMounts: [own, short],
    resources: { limits: { cpu: '2' }, requests: { cpu: '1' } },
  });
});

test.each<[object, string[]]>([
  [{}, ['runner', 'work', 'var-run']],
  [{ dockerEnabled: false }, ['runner']],
  [{ dockerEnabled: false, volumeSizeLimit: '0Gi' }, []],
  [HOOKS, ['runner', 'work']],
])('with %j the controller adds the volumes %j', (spec, names) =>
  expect(podOf(spec).volumes.map(({ name }) => name)).toEqual(names),
);
