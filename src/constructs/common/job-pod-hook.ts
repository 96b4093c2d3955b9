// Upstream's container hook lays one fixed template over every pod that it makes. A script of ours runs before it, and
// adds to that template what is known only once there is a job: its services and its runner's node.
import { drainSecondsOf } from './drain';
import { commandOfHook, withHook } from './lifecycle';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import { withContainer } from './with-container';
import * as k8s from '../../k8s';
import { named } from '../../upstream';
import { HOOK_TEMPLATE, HOOK_VARIABLE, JOB_CONTAINER, SCHEDULER_VARIABLE } from '../../upstream/scale-set';

const PATH = '/etc/arc/container-hook.js';
const UPSTREAM_VARIABLE = 'RUNNER_UPSTREAM_CONTAINER_HOOK';
const NODE_VARIABLE = 'RUNNER_NODE_NAME';

/** Every container of a job's pod has this folder, in which each step leaves files. */
const TEMP = '/__w/_temp';

/**
 * A job's pod cannot see its runner, and the kubelet does not cut a wait short when the hook deletes the pod. So it
 * waits until the job has shown no sign of life for a minute. A step is a process without a parent, beside the
 * container's first one and this script.
 */
const WAIT_FOR_STEPS = `while [ $((quiet += 1)) -le 60 ]; do
  [ "$(grep -ls '^PPid:.0$' /proc/[0-9]*/status | wc -l)" -le 2 ] || touch ${TEMP}
  now=$(date -r ${TEMP}); [ "$now" = "$last" ] || quiet=0; last=$now
  sleep 1
done`;

/** The hook's own command, `tail`, ignores SIGTERM. */
const IDLE = ['sh', '-c', "trap 'exit 0' TERM; while :; do sleep 3600 & wait $!; done"];

const SCRIPT = `const fs = require('fs');
const { env } = process;
const input = fs.readFileSync(0, 'utf8');
const { command, args } = JSON.parse(input);
process.argv[1] = env.${UPSTREAM_VARIABLE};
if (command === 'prepare_job' || command === 'run_container_step') {
  const pod = JSON.parse(fs.readFileSync(env.${HOOK_TEMPLATE}, 'utf8'));
  const { spec } = pod;
  const named = (name) => spec.containers.find((one) => one.name === name) ?? spec.containers[spec.containers.push({ name }) - 1];
  const job = named('${JOB_CONTAINER}');
  const preStop = job.lifecycle?.preStop?.exec?.command?.slice(0, 4);
  if (preStop?.[3]?.includes('${TEMP}')) {
    // With a volume, an action's container has the action as its command.
    const isIdle = command === 'prepare_job' || process.argv[1].includes('novolume');
    if (isIdle && !job.command) Object.assign(job, { command: ${JSON.stringify(IDLE)}, args: [] });
    for (const { image } of args.services ?? []) {
      const service = named('$' + image.split('/').pop().split(':')[0]);
      service.lifecycle = { preStop: { exec: { command: preStop } }, ...service.lifecycle };
    }
    setInterval(() => fs.utimes(env.RUNNER_TEMP, new Date(), new Date(), () => {}), 5000).unref();
  }
  if (env.${NODE_VARIABLE}) {
    // The hook would go by the label kubernetes.io/hostname, which need not be the node's name.
    const required = (((spec.affinity ??= {}).nodeAffinity ??= {}).requiredDuringSchedulingIgnoredDuringExecution ??= { nodeSelectorTerms: [{}] });
    for (const term of required.nodeSelectorTerms) term.matchFields = [{ key: 'metadata.name', operator: 'In', values: [env.${NODE_VARIABLE}] }];
    // The node may have been cordoned since the runner took its job.
    (spec.tolerations ??= []).push({ operator: 'Exists', effect: 'NoSchedule' });
  }
  fs.writeFileSync((env.${HOOK_TEMPLATE} = '/dev/shm/job-pod-' + process.pid + '.json'), JSON.stringify(pod));
}
Object.defineProperty(process, 'stdin', { value: require('stream').Readable.from([input]) });
require('module').runMain();
`;

/** Gives the runner the script. It runs once the variables of `variablesFor` are set. */
export const HOOK_SCRIPT: PodTemplate = podFile({
  name: 'container-hook',
  container: 'runner',
  path: PATH,
  text: SCRIPT,
});

/** The variables that have the runner call the script, and the script call this hook. */
export function variablesFor(hook: string): k8s.EnvVar[] {
  return [
    { name: UPSTREAM_VARIABLE, value: hook },
    { name: HOOK_VARIABLE, value: PATH },
  ];
}

/** For a runner whose job pods are to wait for room on its node. Left to the hook, they skip the scheduler. */
export const ON_RUNNERS_NODE: k8s.EnvVar[] = [
  { name: NODE_VARIABLE, valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
  { name: SCHEDULER_VARIABLE, value: 'true' },
];

/** The template of a job's pod, made to let its job finish when the pod is deleted. */
export function withJobDrain(template: PodTemplate, settings: PoolSettings): PodTemplate {
  const seconds = drainSecondsOf(settings);
  if (!seconds || !commandOfHook(named(template.spec!.containers, JOB_CONTAINER)!, 'preStop')) return template;
  const waiting = withContainer(template, JOB_CONTAINER, (job) => withHook(job, 'preStop', WAIT_FOR_STEPS));
  return { ...waiting, spec: { terminationGracePeriodSeconds: seconds, ...waiting.spec } };
}
