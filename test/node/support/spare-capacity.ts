import { Testing } from 'cdk8s';
import { get } from './cluster';
import { Namespace } from './namespace';
import { PATIENCE_SECONDS } from './pod';
import { scaleSet } from './pools';
import { RunnerScaleSetProps, ScaleSetController } from '../../../src';
import { amountOf } from '../../../src/rules/resources';
import { eventually } from '../../support/control-plane';

/** A pool with one placeholder in `home`. The node has memory for one of its pods, and not for two. */
export async function poolThatFillsTheNode(
  namespace: Namespace,
  home: Namespace,
  props: Partial<RunnerScaleSetProps> = {},
) {
  const { status } = await get('/api/v1/nodes/node');
  const memory = `${Math.ceil((0.6 * amountOf(status.allocatable.memory)) / 2 ** 20)}Mi`;
  const attributes = { version: '0.14.2', namespace: home.name, serviceAccountName: 'absent' };
  const controller = ScaleSetController.fromAttributes(Testing.chart(), 'Arc', attributes);
  return scaleSet(namespace, { controller, spareCapacity: 1, resources: { requests: { memory } }, ...props });
}

/** Waits until the only pod in `home` is a placeholder that fits. */
export function onePlaceholder(home: Namespace, fits: (pod: any) => boolean) {
  const find = async () => {
    const pods = await home.pods();
    return pods.length === 1 && fits(pods[0]) && pods[0];
  };
  return eventually('a placeholder', find, PATIENCE_SECONDS);
}

export const isRunning = ({ status }: any) => status.phase === 'Running';
