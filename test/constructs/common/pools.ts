import { App, Chart } from 'cdk8s';
import * as library from '../../../src';
import { statedPodOfRunner } from '../../../src/rules/legacy/stated-pod';
import { ATTRIBUTES, BASICS, find } from '../scale-set/fixtures';

const legacy = (scope, attributes) =>
  library.LegacyController.fromAttributes(scope, 'Arc', { namespace: 'arc', ...attributes });

/** Each kind of pool, the labels that its controller adds to a runner's pod, and where its object has that pod. */
export const KINDS = [
  {
    pool: 'RunnerScaleSet',
    kind: 'AutoscalingRunnerSet',
    controller: (scope, attributes?) =>
      library.ScaleSetController.fromAttributes(scope, 'Arc', { ...ATTRIBUTES, ...attributes }),
    added: { 'actions.github.com/scale-set-name': 'linux', 'actions-ephemeral-runner': 'True' },
    podOf: (spec) => spec.template,
    most: (maxRunners) => ({ maxRunners }),
  },
  ...[
    ['RunnerDeployment', 'runner-deployment-name'],
    ['RunnerSet', 'runnerset-name'],
  ].map(([kind, label]) => ({
    pool: kind,
    kind,
    controller: legacy,
    added: { [label]: 'linux' },
    podOf: (spec) => spec.template,
    most: (count) => ({ scaling: library.RunnerScaling.fixed(count) }),
  })),
  {
    pool: 'GaroRunnerPool',
    kind: 'GithubActionRunner',
    controller: (scope, attributes?) =>
      library.GaroOperator.fromAttributes(scope, 'Arc', { namespace: 'arc', ...attributes }),
    added: { 'garo.tietoevry.com/pool': 'linux' },
    podOf: (spec) => spec.podTemplateSpec,
    most: (maxRunners) => ({ maxRunners }),
  },
];
export const [SCALE_SET, DEPLOYMENT] = KINDS;

/** A pod's spec with a RunnerDeployment's shorthands in their containers. */
export const statedPod = (type, spec): any =>
  type === DEPLOYMENT ? statedPodOfRunner(spec, () => undefined).spec : spec;

/** A pool `Linux` in namespace `ci`. `read` synthesises it, and gives its pods as they will be labelled. */
export function addPool(type, props = {}, attributes = {}, chart = new Chart(new App(), 'Pools')) {
  const controller = type.controller(chart, attributes);
  const pool = new library[type.pool](chart, 'Linux', { controller, ...BASICS, ...type.most(2), ...props });
  function read() {
    const objects = chart.toJson();
    const template = type.podOf(find(objects, type.kind).spec);
    const file = find(objects, 'ConfigMap', 'linux-job-pod')?.data['job-pod.json'];
    const job = file && JSON.parse(file);
    return {
      objects,
      runner: { namespace: 'ci', labels: { ...template.metadata?.labels, ...type.added }, ...template },
      job: job && { namespace: 'ci', labels: job.metadata?.labels, ...job },
    };
  }
  return { chart, pool, read };
}
