import { passesSchedulerBy } from './hook';
import { asHookMakesIt } from './job-pod';
import { hasJobPods } from './names';
import { Pool } from './pool';
import { show } from '../../../rules/problem';
import { HOOK_INIT_CONTAINER, runnerPodLabels } from '../../../upstream/scale-set';
import { refuse } from '../../common/checks';
import { Emitter } from '../../common/emitter';
import { mergeTemplates } from '../../common/merge';
import { PodTemplate } from '../../common/pod-template';
import { addSpareCapacity } from '../../common/spare-capacity';
import { PoolTeam } from '../controller/props';

export function addPlaceholders(emitter: Emitter, pool: Pool, runner: PodTemplate, jobPod?: PodTemplate): void {
  const { namespace, controller, names, maxRunners, fleet } = pool;
  const teamIn = (name: string): PoolTeam | undefined => fleet.teams?.find((team) => team.namespace === name);
  const { defaultResources, spareCapacityNamespace: ofTeam } = teamIn(namespace) ?? {};
  const preparedNamespace = pool.spareCapacityNamespace ?? ofTeam;
  const home = preparedNamespace ?? controller.namespace;
  if (teamIn(home)?.quota || preparedNamespace === namespace) {
    const message = `would put its placeholders in the namespace ${show(home)}, where they could use up a quota`;
    refuse(emitter.scope, ['spareCapacity'], 'quota', message, "set spareCapacityNamespace in the controller's team");
  }
  addSpareCapacity(emitter, pool, {
    ...{ namespace, defaultResources, maxRunners, runner, preparedNamespace },
    stem: names.pool,
    podSelector: runnerPodLabels(names.pool),
    job: hasJobPods(pool.mode) ? withRunnerImage(asHookMakesIt(pool, jobPod), pool) : undefined,
    isJobOnRunnersNode: pool.mode === 'kubernetes',
    jobPassesSchedulerBy: passesSchedulerBy(pool),
    controllerNamespace: controller.namespace,
    imageRegistry: fleet.imageRegistry,
  });
}

/** Without a volume, the hook starts each job's pod with the runner's image. */
function withRunnerImage(job: PodTemplate, { mode, image }: Pool): PodTemplate {
  if (mode === 'kubernetes') return job;
  return mergeTemplates(job, { spec: { initContainers: [{ name: HOOK_INIT_CONTAINER, image }] } });
}
