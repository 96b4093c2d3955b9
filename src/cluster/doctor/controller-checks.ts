import { ClusterFinding } from './finding';
import { troubleOf } from './pod-checks';
import { Survey } from './survey';
import { isDoomed, skewedPools } from './version-checks';
import { groupBy, someOf } from '../../fleet/collections';
import { Controller, isReady, isStopped, runsPod } from '../../fleet/controllers';
import { DEPLOYMENT, familyOf, POD } from '../../fleet/kinds';
import { conditionOf, KubeObject, target, titleOf, titlesOf } from '../../fleet/objects';
import { FACTS, Family } from '../../upstream';

const CONSTRUCT: Record<Family, string> = {
  'scale-set': 'ScaleSetController',
  legacy: 'LegacyController',
  garo: 'GaroOperator',
};

export function* checkControllersExist(survey: Survey): Generator<ClusterFinding> {
  if (!survey.sees(DEPLOYMENT)) return;
  for (const family of survey.families) {
    const pools = survey.pools.filter((pool) => familyOf(pool) === family);
    const controllers = survey.allControllers.filter((controller) => controller.family === family);
    if (controllers.length) {
      yield* checkWatched(survey, pools, controllers);
    } else if (FACTS[family].KINDS.some((kind) => survey.serves(kind))) {
      const idle = pools.length ? `${titlesOf(pools)} will get no pods and no events` : 'no pool can work';
      yield {
        code: 'no-controller',
        subject: `the ${family} CRDs`,
        cause: `They are installed, but no Deployment runs their controller, so ${idle}.`,
        fix: `Add a ${CONSTRUCT[family]} to your app, synthesise it, and run "actions-runners apply" on the output.`,
      };
    }
  }
}

function* checkWatched(survey: Survey, pools: KubeObject[], controllers: Controller[]): Generator<ClusterFinding> {
  for (const [namespace, here] of groupBy(pools, ({ metadata }) => metadata.namespace)) {
    const watchers = survey.watchersOf(here[0]).filter((controller) => !isStopped(controller));
    const subject = titlesOf(here);
    if (watchers.length > 1) {
      yield {
        code: 'controllers-overlap',
        subject,
        cause: `${namesOf(watchers)} all watch namespace ${namespace}, and undo each other's work.`,
        fix: 'Remove all controllers but one, or give each a namespace of its own to watch.',
      };
    } else if (!survey.watchersOf(here[0]).length) {
      const watched = someOf(controllers.flatMap((controller) => controller.watched ?? []));
      yield {
        code: 'namespace-not-watched',
        subject,
        cause: `No controller watches namespace ${namespace}: ${namesOf(controllers)} watches only ${watched}.`,
        fix: `Move the pools to a watched namespace, or install the controller without a namespace to watch, so that it watches all.`,
      };
    }
  }
}

function namesOf(controllers: Controller[]): string {
  return someOf(controllers.map(({ deployment }) => titleOf(deployment)));
}

export function* checkControllersReady(survey: Survey): Generator<ClusterFinding> {
  for (const controller of survey.controllers.filter((candidate) => !isReady(candidate))) {
    const { deployment } = controller;
    const about = { code: 'controller-not-ready', subject: titleOf(deployment) } as const;
    if (!isStopped(controller)) {
      const pods = survey.all(POD).filter((pod) => runsPod(controller, pod));
      const detail = conditionOf(deployment, 'ReplicaFailure')?.message ?? pods.map(troubleOf).find(Boolean)?.detail;
      const [type, name, ...namespace] = target(deployment);
      yield {
        ...about,
        cause: `None of its pods is ready${detail ? `: ${survey.quote(detail)}` : '.'}`,
        fix: 'Mend the other findings about it first; otherwise its events and log give the reason.',
        commands: [
          survey.kubectl.command('describe', ...target(deployment)),
          survey.kubectl.command('logs', `${type}/${name}`, ...namespace, '-c', controller.container.name, '--tail=50'),
        ],
        witnesses: pods,
      };
    } else if (skewedPools(survey, controller).some(isDoomed(survey, controller))) {
      yield {
        ...about,
        cause: 'It is scaled to zero, as during an upgrade. Starting it now would delete pools of another version.',
        fix: 'Finish the upgrade: run "actions-runners apply" on the new manifests again.',
      };
    } else {
      yield {
        ...about,
        cause: 'It is scaled to zero.',
        fix: 'Start it. If an upgrade was interrupted, run "actions-runners apply" again instead.',
        commands: [survey.kubectl.command('scale', ...target(deployment), '--replicas=1')],
      };
    }
  }
}
