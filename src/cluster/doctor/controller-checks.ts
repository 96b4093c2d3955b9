import { Symptom } from './evidence';
import { troubleOf } from './pod-checks';
import { Survey } from './survey';
import { isReady, isStopped, runsPod } from '../../fleet/controllers';
import { DEPLOYMENT, familyOf, POD } from '../../fleet/kinds';
import { conditionOf, target, titleOf } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { noController } from '../../rules/fleet/controllers';
import { mayDelete, poolsOfOtherVersion } from '../../rules/fleet/versions';
import { FACTS } from '../../upstream';

/** With pools, the rules on a fleet say the same. */
export function* checkIdleCrds({ fleet, snapshot, families }: Survey): Generator<Finding> {
  if (!fleet.sees(DEPLOYMENT)) return;
  for (const family of families) {
    const isUsed =
      fleet.controllers.some((one) => one.family === family) || fleet.pools.some((pool) => familyOf(pool) === family);
    if (!isUsed && FACTS[family].POOL_KINDS.some((kind) => snapshot.serves(kind))) yield noController(family, []);
  }
}

export function* checkControllersReady(survey: Survey): Generator<Symptom> {
  for (const controller of survey.controllers.filter((candidate) => !isReady(candidate))) {
    const { deployment } = controller;
    const about = { code: 'controller-not-ready', severity: 'error', subject: titleOf(deployment) } as const;
    if (!isStopped(controller)) {
      const pods = survey.fleet.all(POD).filter((pod) => runsPod(controller, pod));
      const detail = conditionOf(deployment, 'ReplicaFailure')?.message ?? pods.map(troubleOf).find(Boolean)?.detail;
      const [type, name, ...namespace] = target(deployment);
      yield {
        ...about,
        message: `None of its pods is ready${detail ? `: ${survey.quote(detail)}` : '.'}`,
        fix: 'Mend the other findings about it first; otherwise its events and log give the reason.',
        commands: [
          survey.kubectl.command('describe', ...target(deployment)),
          survey.kubectl.command('logs', `${type}/${name}`, ...namespace, '-c', controller.container.name, '--tail=50'),
        ],
        evidenceFrom: pods,
      };
    } else if (poolsOfOtherVersion(survey.fleet, controller).some(mayDelete(survey.fleet, controller))) {
      yield {
        ...about,
        message: 'It is scaled to zero, as during an upgrade. Starting it now would delete pools of another version.',
        fix: 'Finish the upgrade: run "actions-runners apply" on the new manifests again.',
      };
    } else {
      yield {
        ...about,
        message: 'It is scaled to zero.',
        fix: 'Start it. If an upgrade was interrupted, run "actions-runners apply" again instead.',
        commands: [survey.kubectl.command('scale', ...target(deployment), '--replicas=1')],
      };
    }
  }
}
