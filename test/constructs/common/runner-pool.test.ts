import { JsonPatch } from 'cdk8s';
import * as plus from 'cdk8s-plus-27';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from './pools';
import { ContainerMode } from '../../../src';
import { find } from '../scale-set/fixtures';

const READ = { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] };
const DEPLOY = { apiGroups: ['apps'], resources: ['deployments'], verbs: ['patch'] };

/** What RBAC lets a pod of namespace `ci` do in a namespace. */
function rulesOf(objects, pod, namespace = 'ci') {
  const here = objects.filter(({ metadata }) => metadata.namespace === namespace);
  const isPods = (subject) => subject.namespace === 'ci' && subject.name === pod.spec.serviceAccountName;
  return here
    .filter(({ kind, subjects }) => kind === 'RoleBinding' && subjects.some(isPods))
    .flatMap(({ roleRef }) => find(here, 'Role', roleRef.name).rules ?? []);
}

describe.each(KINDS)('$pool', (type) => {
  test('tells what selects it in a workflow, and its pods in the cluster', () => {
    const { pool, read } = addPool(type, { runnerLabels: ['large'] });
    const expected = type === SCALE_SET ? ['linux', ['linux']] : ['["self-hosted","large"]', ['self-hosted', 'large']];
    const before = read().objects;
    expect([pool.runsOn, pool.runsOnLabels]).toEqual(expected);
    expect([pool.podSelector, pool.jobPodSelector]).toEqual([type.added, type.added]);
    expect(pool.subject.toSubjectConfiguration().name).toBe(read().runner.spec.serviceAccountName);
    expect(read().objects).toEqual(before);
  });

  test('grants its jobs rules, here and elsewhere, through an account of its own', () => {
    const { pool, read } = addPool(type, { jobRules: [READ] });
    pool.grantJobs(DEPLOY);
    pool.grantJobs(DEPLOY, { namespace: 'shop' });
    const { objects, runner } = read();
    expect([rulesOf(objects, runner), rulesOf(objects, runner, 'shop')]).toEqual([[READ, DEPLOY], [DEPLOY]]);
    expect(find(objects, 'ServiceAccount', runner.spec.serviceAccountName)).toBeDefined();
  });

  test("keeps the template's account, and earlier patches", () => {
    const own = addPool(type, { template: { spec: { serviceAccountName: 'mine' } } });
    expect(own.pool.subject.toSubjectConfiguration()).toEqual({
      kind: 'ServiceAccount',
      name: 'mine',
      namespace: 'ci',
    });

    const { pool, read } = addPool(type);
    pool.apiObject.addJsonPatch(JsonPatch.add('/metadata/labels/patched', 'yes'));
    pool.grantJobs(READ);
    const { objects, runner } = read();
    expect([find(objects, type.kind).metadata.labels.patched, rulesOf(objects, runner)]).toEqual(['yes', [READ]]);
  });

  test('is a subject for cdk8s-plus', () => {
    const { chart, pool, read } = addPool(type);
    const role = new plus.Role(chart, 'Reader', { metadata: { namespace: 'ci' } });
    role.allowGet(plus.ApiResource.CONFIG_MAPS);
    role.bind(pool.subject);
    const { objects, runner } = read();
    expect(rulesOf(objects, runner)).toMatchObject([READ]);
  });

  test('refuses a bad grant, and one that its isolation would block', () => {
    const { pool } = addPool(type, { networkIsolation: {} });
    expect(() => pool.grantJobs({ ...READ, verb: ['get'] })).toThrow('grantJobs.verb is unknown; did you mean verbs?');
    expect(() => pool.grantJobs(READ, { namespace: 'Shop' })).toThrow('grantJobs.namespace ("Shop")');
    expect(() => pool.grantJobs(READ)).toThrow('set networkIsolation.apiServer');
  });
});

test("in a Kubernetes mode, the rule goes to the job's pod, which gets none of the runner's rights", () => {
  const { pool, read } = addPool(SCALE_SET, { containerMode: ContainerMode.kubernetes() });
  pool.grantJobs(READ);
  const selector = pool.jobPodSelector;
  const { objects, runner, job } = read();
  expect([rulesOf(objects, job), job.labels]).toEqual([[READ], selector]);
  expect(rulesOf(objects, runner)).not.toContainEqual(READ);
  expect(runner.spec.volumes).toContainEqual({ name: 'job-pod', configMap: { name: 'linux-job-pod' } });
});

test.each(['kubernetes', 'kubernetesNoVolume'])('asking about the job pods of %s() changes nothing', (mode) => {
  const { pool, read } = addPool(SCALE_SET, { containerMode: ContainerMode[mode]() });
  const { objects, job } = read();
  expect([pool.jobPodSelector, pool.subject.toSubjectConfiguration().name]).toEqual([job.labels, 'linux-job']);
  expect([job.spec.serviceAccountName, read().objects]).toEqual(['linux-job', objects]);
});

test("a pool's rules add to those of poolDefaults", () => {
  const { objects, runner } = addPool(SCALE_SET, { jobRules: [DEPLOY] }, { poolDefaults: { jobRules: [READ] } }).read();
  expect(rulesOf(objects, runner)).toEqual([READ, DEPLOY]);
});

test('a legacy runner may report its status', () => {
  const { objects, runner } = addPool(DEPLOYMENT, { jobRules: [READ] }, { statusUpdateHook: true }).read();
  expect(rulesOf(objects, runner).flatMap(({ resources }) => resources)).toEqual(['runners/status', 'configmaps']);
});

test("the legacy controller's job pods cannot be granted anything", () => {
  const containerMode = ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'ssd' } });
  expect(() => addPool(DEPLOYMENT, { containerMode }).pool.grantJobs(READ)).toThrow('grantJobs cannot reach job pods');
});
