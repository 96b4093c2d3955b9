import { Symptom } from './evidence';
import { scaleSetGone } from './listener-checks';
import { Survey } from './survey';
import { count, groupBy, someOf } from '../../fleet/collections';
import { runsPod } from '../../fleet/controllers';
import { POD, SCALE_SET } from '../../fleet/kinds';
import { conditionOf, isA, isTerminating, KubeObject, qualifiedName, target, titleOf } from '../../fleet/objects';
import { named } from '../../upstream';
import { LISTENER_CONTAINER, SCALE_SET_NOT_FOUND } from '../../upstream/scale-set';

const FIXES = {
  'pod-unschedulable':
    "Add a node that fits, or change the pod's requests, node selector, tolerations or volume claim, and apply again.",
  'image-pull-failed':
    'Correct the image name and tag or, for a private registry, add an image pull secret, and apply again.',
  'pod-failing': "The pod's events and its container's log give the reason.",
  'runner-exits': 'Check the image, the command, the memory limit and the way to GitHub, and apply the pool again.',
};

interface Trouble {
  readonly code: keyof typeof FIXES;
  readonly detail: string;
}

interface ContainerStatus {
  readonly name: string;
  readonly image: string;
  readonly state?: {
    waiting?: { reason?: string; message?: string };
    terminated?: { exitCode: number; reason?: string };
  };
}

/** A status above this is that of a signal. */
const KILLED = 128;
const PULL_FAILURE = /^(ErrImage(Never)?Pull|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable)$/;
const START_FAILURE = /^(CrashLoopBackOff|CreateContainer(Config)?Error|RunContainerError)$/;

export function troubleOf(pod: KubeObject): Trouble | undefined {
  // The legacy controller deletes such a pod at once, so one that is being deleted counts, unless that ended it.
  const { exitCode, reason: why } =
    named<ContainerStatus>(pod.status?.containerStatuses, 'runner')?.state?.terminated ?? {};
  if (exitCode && !(isTerminating(pod) && exitCode > KILLED)) {
    return { code: 'runner-exits', detail: `the runner exited with status ${exitCode}${why ? ` (${why})` : ''}.` };
  }
  if (isTerminating(pod)) return undefined;
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status === 'False' && scheduled.reason === 'Unschedulable') {
    return { code: 'pod-unschedulable', detail: `unschedulable: ${scheduled.message ?? 'no node fits'}` };
  }
  const statuses: ContainerStatus[] = [
    ...(pod.status?.initContainerStatuses ?? []),
    ...(pod.status?.containerStatuses ?? []),
  ];
  for (const { name, image, state } of statuses) {
    const { reason = '', message = '' } = state?.waiting ?? {};
    if (PULL_FAILURE.test(reason)) {
      return { code: 'image-pull-failed', detail: `cannot pull the image ${image} (${reason}). ${message}`.trim() };
    }
    if (START_FAILURE.test(reason)) {
      return { code: 'pod-failing', detail: `container ${name} is in ${reason}. ${message}`.trim() };
    }
    // A listener never exits on its own accord; the controller replaces its pod in a loop.
    if (name === LISTENER_CONTAINER && state?.terminated?.exitCode) {
      return { code: 'pod-failing', detail: `the listener exited with status ${state.terminated.exitCode}.` };
    }
  }
  return undefined;
}

/** One finding for each pool or controller and kind of trouble, however many pods share it. */
export function* checkPods(survey: Survey): Generator<Symptom> {
  const asked = new Set([...survey.pools, ...survey.controllers.map(({ deployment }) => deployment)]);
  const troubled = survey.fleet.all(POD).flatMap((pod) => {
    const trouble = troubleOf(pod);
    const owner =
      trouble && (survey.poolOf(pod) ?? survey.controllers.find((found) => runsPod(found, pod))?.deployment);
    // A scale set's runner has a finding of its own, which outlasts the pod.
    const isCovered = owner && trouble.code === 'runner-exits' && isA(owner, SCALE_SET);
    return owner && !isCovered && asked.has(owner) ? { pod, owner, ...trouble } : [];
  });
  for (const group of groupBy(troubled, ({ owner, code }) => `${owner.metadata.uid} ${code}`).values()) {
    const [{ pod, owner, code, detail }] = group;
    yield {
      code,
      severity: 'error',
      subject: titleOf(owner),
      message: `${count(group.length, 'pod')} (${someOf(group.map((member) => qualifiedName(member.pod)))}): ${survey.quote(detail)}`,
      fix: FIXES[code],
      commands: [survey.kubectl.command('describe', ...target(pod))],
      evidenceFrom: group.map((member) => member.pod),
      refine: (evidence) =>
        evidence.some((line) => SCALE_SET_NOT_FOUND.test(line)) ? scaleSetGone(survey, owner) : undefined,
    };
  }
}
