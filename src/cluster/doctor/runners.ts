import { EPHEMERAL_RUNNER_SET, SCALE_SET } from '../../fleet/kinds';
import { isTerminating, KubeObject, reference } from '../../fleet/objects';
import { named } from '../../upstream';
import { LISTENER_CONTAINER } from '../../upstream/scale-set';

/** Whether a pod has ended, or the one container that it exists for has. */
export function hasEnded(pod: KubeObject): boolean {
  const statuses: { name: string; state?: { terminated?: object } }[] = pod.status?.containerStatuses ?? [];
  const main = named(statuses, 'runner') ?? named(statuses, LISTENER_CONTAINER);
  return isTerminating(pod) || ['Succeeded', 'Failed'].includes(pod.status?.phase) || !!main?.state?.terminated;
}

export function isRunning(pod: KubeObject): boolean {
  const isWaiting = named<any>(pod.status?.containerStatuses, 'runner')?.state?.waiting;
  return pod.status?.phase === 'Running' && !hasEnded(pod) && !isWaiting;
}

/** The EphemeralRunnerSet that a listener scales. The controller writes its name once. */
export function setNamedBy({ spec }: KubeObject): KubeObject | undefined {
  const { ephemeralRunnerSetName: name, autoscalingRunnerSetNamespace: namespace } = spec ?? {};
  return name && reference(EPHEMERAL_RUNNER_SET, name, namespace);
}

export function poolNamedBy({ spec }: KubeObject): KubeObject {
  return reference(SCALE_SET, spec?.autoscalingRunnerSetName, spec?.autoscalingRunnerSetNamespace);
}
