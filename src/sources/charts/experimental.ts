import { defineChart } from './chart';
import { SCALE_SET } from './scale-set';
import { valueAt } from '../data';

export const EXPERIMENTAL_NAME = /^gha-runner-scale-set(-controller)?-experimental$/;

/** Upstream's two experimental charts, whose values have another shape. They are recognised, and not read. */
export const EXPERIMENTAL = defineChart({
  name: 'experimental',
  version: SCALE_SET.version,
  distinctiveKeys: [
    ...['scaleset', 'secretResolution', 'runner.dind', 'runner.kubernetesMode', 'resource.autoscalingRunnerSet'],
    ...['controller.manager.config', 'controller.manager.container'],
  ],
  keys: {},
  gates: [],
  hints: {},
});

export function isExperimental(values: unknown): boolean {
  const has = (key: string): boolean => valueAt(values, key) !== undefined;
  // Other projects' charts have `auth.url` too.
  const signsIn =
    /github/.test(String(valueAt(values, 'auth.url'))) &&
    ['secretName', 'githubToken', 'app'].some((key) => has(`auth.${key}`));
  return !has('githubConfigUrl') && (signsIn || EXPERIMENTAL.distinctiveKeys.some(has));
}
