import { Pool } from './pool';
import { restricted } from './restricted';
import { MinRunnersSchedule, ticksOf } from './schedule';
import { rule } from '../../../upstream';
import { GROUP, SCALE_SET } from '../../../upstream/scale-set';
import { account, Emitter } from '../../common/emitter';
import { inRegistry } from '../../common/names';
import { PodTemplate } from '../../common/pod-template';

/** The first release for which Kubernetes publishes a kubectl image, and the one that this library is tested on. */
const [OLDEST_KUBECTL, DEFAULT_KUBECTL] = [28, 34];
const NOBODY = 65534;

/** Adds the CronJobs that keep a pool's schedule, with the right to patch that one pool. Gives one of their pods. */
export function addSchedule(emitter: Emitter, pool: Pool, schedule: MinRunnersSchedule): PodTemplate {
  const { namespace, names, fleet } = pool;
  const name = `${names.pool}-schedule`;
  const labels = { 'app.kubernetes.io/component': 'min-runners-schedule' };
  const patchPool = {
    ...rule(GROUP, SCALE_SET.plural, 'get patch'),
    resourceNames: [names.pool],
  };
  emitter.add('ScheduleServiceAccount', 'v1/ServiceAccount', name, {}, { labels });
  emitter.grant('Schedule', { name, rules: [patchPool], subjects: [account(namespace, name)], meta: { labels } });

  const minor = Math.max(pool.kubernetesMinor ?? DEFAULT_KUBECTL, OLDEST_KUBECTL);
  const image = schedule.image ?? inRegistry(`registry.k8s.io/kubectl:v1.${minor}.0`, fleet.imageRegistry);
  // The listener's nodes are the ones that stay up when there are no runners.
  const { nodeSelector, tolerations } = pool.listenerTemplate?.spec ?? {};
  const pods = ticksOf(schedule, pool.minRunners ?? 0).map(({ cron, minRunners }, index) => {
    const args = [
      'patch',
      `${SCALE_SET.plural}.${GROUP}/${names.pool}`,
      `--namespace=${namespace}`,
      '--type=merge',
      `--patch=${JSON.stringify({ spec: { minRunners } })}`,
      // Flux removes fields that the manager "kubectl" has set.
      '--field-manager=min-runners-schedule',
    ];
    const resources = { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '256Mi' } };
    const pod = {
      containers: [{ name: 'kubectl', image, args, resources }],
      restartPolicy: 'Never',
      serviceAccountName: name,
      imagePullSecrets: pool.template.spec!.imagePullSecrets,
      nodeSelector: { ...nodeSelector, 'kubernetes.io/os': 'linux' },
      tolerations,
    };
    const spec = {
      schedule: cron,
      timeZone: schedule.timeZone,
      suspend: pool.paused || undefined,
      // A late run could undo a newer one, and the next is never more than an hour away.
      startingDeadlineSeconds: 300,
      concurrencyPolicy: 'Replace',
      successfulJobsHistoryLimit: 0,
      jobTemplate: {
        spec: {
          backoffLimit: 3,
          activeDeadlineSeconds: 300,
          template: restricted({ spec: pod }, { runAsUser: NOBODY }),
        },
      },
    };
    emitter.add(`Schedule${index}`, 'batch/v1/CronJob', `${names.pool}-min${index}`, { spec }, { labels });
    return spec.jobTemplate.spec.template;
  });
  return pods[0];
}
