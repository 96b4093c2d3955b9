import { checkReadAccess, isTeam } from './access-checks';
import { checkCaches } from './cache-checks';
import { checkControllersReady, checkIdleCrds } from './controller-checks';
import { checkCrds } from './crd-checks';
import { Symptom, withEvidence } from './evidence';
import { checkExternalSecrets, checkUnmadeSecrets } from './external-secret-checks';
import { checkFinalizers } from './finalizer-checks';
import { checkOrphans, checkStalePods } from './garo-checks';
import { checkGuards } from './guard-checks';
import { checkHistory } from './history-checks';
import { checkKeptSecrets } from './kept-secret-checks';
import { checkListenerCredentials, checkListenerImages, checkMissingListeners } from './listener-checks';
import { checkObjects } from './object-checks';
import { checkCapacity, controllerRow, ControllerRow, PoolRow, poolRows } from './overview';
import { checkPods } from './pod-checks';
import { checkPoolStatus, checkStrayRunners } from './pool-checks';
import { recheck, Recheck } from './recheck';
import { checkExitingRunners, checkListenerHealth, checkMissingPods, checkUnreadableRunners } from './runner-checks';
import { checkEditedScaleSets } from './scale-set-checks';
import { Survey } from './survey';
import { checkWebhooks } from './webhook-checks';
import { groupBy } from '../../fleet/collections';
import { DEPLOYMENT } from '../../fleet/kinds';
import { KubeObject } from '../../fleet/objects';
import { Finding } from '../../rules/finding';
import { Cluster, Log } from '../client/cluster';

export interface Diagnosis {
  readonly controllers: readonly ControllerRow[];
  readonly pools: readonly PoolRow[];
  readonly findings: readonly Finding[];
  /** What may explain a waiting job, though nothing is wrong. */
  readonly notes: readonly Finding[];
}

export interface DoctorOptions {
  readonly namespace?: string;
  /** Whether to ask GitHub too. */
  readonly github?: boolean;
}

type Check = (survey: Survey, recheck: Recheck) => Iterable<Symptom>;

/** What keeps a pool from taking jobs. Causes come before their symptoms. */
const POOL_CHECKS: Check[] = [
  checkReadAccess,
  checkIdleCrds,
  checkCrds,
  checkObjects,
  checkListenerImages,
  checkUnreadableRunners,
  checkEditedScaleSets,
  checkExternalSecrets,
  checkUnmadeSecrets,
  checkWebhooks,
  checkControllersReady,
  checkStrayRunners,
  checkMissingListeners,
  checkListenerCredentials,
  checkMissingPods,
  checkListenerHealth,
  checkExitingRunners,
  checkPoolStatus,
  checkPods,
  checkOrphans,
];
const CHECKS = [
  ...POOL_CHECKS,
  checkCaches,
  checkStalePods,
  checkFinalizers,
  checkKeptSecrets,
  checkCapacity,
  checkGuards,
];

/** Changes nothing. */
export async function diagnose(cluster: Cluster, options: DoctorOptions, report: Log): Promise<Diagnosis> {
  const survey = await surveyFor(cluster, options.namespace);
  const inCluster = await run(CHECKS, cluster, survey);
  const inGitHub = options.github && (await (await import('./github-checks.js')).checkGitHub(cluster, survey, report));
  const said = new Set(inCluster.map(({ code, subject }) => `${code} ${subject}`));
  const all = [...(inGitHub || []).filter(({ code, subject }) => !said.has(`${code} ${subject}`)), ...inCluster];
  return {
    controllers: survey.controllers.map(controllerRow),
    pools: poolRows(survey),
    findings: all.filter(({ severity }) => severity !== 'note'),
    notes: all.filter(({ severity }) => severity === 'note'),
  };
}

/** The findings for some pools of one namespace, and for their controllers. */
export async function findingsFor(cluster: Cluster, pools: readonly KubeObject[]): Promise<Finding[]> {
  const survey = await Survey.take(cluster, { namespace: pools[0].metadata.namespace, pools });
  return (await run(POOL_CHECKS, cluster, survey)).filter(({ severity }) => severity !== 'note');
}

async function run(checks: readonly Check[], cluster: Cluster, survey: Survey): Promise<Finding[]> {
  const [rechecked, history] = await Promise.all([recheck(cluster, survey), checkHistory(survey)]);
  const findings = checks.flatMap((check) => [...check(survey, rechecked)]);
  return [...(await withEvidence(survey, withoutRepeats(findings))), ...history];
}

/** A live symptom may confirm what a rule has found in a pool's objects. */
function withoutRepeats(findings: Symptom[]): Symptom[] {
  const declared = groupBy(
    findings.filter(({ evidenceFrom }) => !evidenceFrom),
    ({ code }) => code,
  );
  return findings.filter(
    ({ code, evidenceFrom, objects }) =>
      !evidenceFrom || !objects || !declared.get(code)?.some((other) => other.objects?.includes(objects[0])),
  );
}

/** A team that names no namespace means that of its context. */
async function surveyFor(cluster: Cluster, namespace?: string): Promise<Survey> {
  const survey = await Survey.take(cluster, { namespace });
  if (namespace || survey.fleet.sees(DEPLOYMENT) || survey.pools.length) return survey;
  const own = await Survey.take(cluster, { namespace: await cluster.defaultNamespace() });
  return isTeam(own) ? own : survey;
}
