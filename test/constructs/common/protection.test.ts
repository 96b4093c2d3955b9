import { App, Chart } from 'cdk8s';
import { addPool, KINDS, SCALE_SET } from './pools';
import { ContainerMode, GaroOperator, ScaleSetController } from '../../../src';
import { selects } from '../../../src/upstream';
import { find } from '../scale-set/fixtures';

const KEEP = { 'karpenter.sh/do-not-disrupt': 'true', 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' };
const budgetsOver = (objects, { labels }) =>
  objects.filter(({ kind, spec }) => kind === 'PodDisruptionBudget' && selects(spec.selector, labels));

describe.each(KINDS)('$pool', (type) => {
  test('surviveScaleDown marks its runners, and no template may undo that', () => {
    expect(addPool(type, { surviveScaleDown: true }).read().runner.metadata.annotations).toMatchObject(KEEP);
    const template = { metadata: { annotations: { 'karpenter.sh/do-not-disrupt': 'false' } } };
    expect(() => addPool(type, { surviveScaleDown: true, template })).toThrow('surviveScaleDown is undone by');
  });

  test('blockDrains puts its runners under one budget', () => {
    const { objects, runner } = addPool(type, { blockDrains: true }).read();
    expect(budgetsOver(objects, runner)).toMatchObject([{ spec: { minAvailable: 1_000_000 } }]);
  });

  test('settings that are off change nothing', () => {
    const off = { surviveScaleDown: false, blockDrains: false, networkIsolation: { enabled: false }, jobRules: [] };
    expect(addPool(type, off).read().objects).toEqual(addPool(type).read().objects);
  });
});

describe('job pods', () => {
  const poolDefaults = { surviveScaleDown: true, blockDrains: true, template: { spec: { priorityClassName: 'ci' } } };
  const read = (props) =>
    addPool(SCALE_SET, { containerMode: ContainerMode.kubernetesNoVolume(), ...props }, { poolDefaults }).read();

  test("get the marks, the runner's priority class, and one budget, since eviction fails under two", () => {
    const { objects, runner, job } = read({});
    expect(job).toMatchObject({ metadata: { annotations: KEEP }, spec: { priorityClassName: 'ci' } });
    expect([runner, job].map((pod) => budgetsOver(objects, pod).length)).toEqual([1, 1]);
  });

  test('keep a priority class of their own', () => {
    const containerMode = ContainerMode.kubernetes({ jobPod: { template: { spec: { priorityClassName: 'jobs' } } } });
    expect(read({ containerMode }).job.spec.priorityClassName).toBe('jobs');
  });

  test('get nothing from defaults that the pool turns off', () => {
    const { objects, job } = read({ surviveScaleDown: false, blockDrains: false });
    expect([job.metadata.annotations, find(objects, 'PodDisruptionBudget')]).toEqual([undefined, undefined]);
  });
});

test.each([ScaleSetController, GaroOperator])('%p takes a budget for its own pods', (Controller) => {
  const add = (podDisruptionBudget) => {
    const chart = new Chart(new App(), 'Platform');
    new Controller(chart, 'Arc', { includeCrds: false, replicas: 2, podDisruptionBudget });
    return chart.toJson();
  };
  const objects = add({ maxUnavailable: 1 });
  const { metadata } = find(objects, 'Deployment').spec.template;
  expect(budgetsOver(objects, metadata)).toMatchObject([{ spec: { maxUnavailable: 1 } }]);
  expect(() => add({ minAvailable: '1' })).toThrow('podDisruptionBudget.minAvailable ("1") is not a number of pods');
});
