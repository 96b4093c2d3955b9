import { checkReadAccess, isTeam } from './access-checks';
import { checkControllersExist, checkControllersReady } from './controller-checks';
import { checkCrds } from './crd-checks';
import { withEvidence } from './evidence';
import { checkExternalSecrets } from './external-secret-checks';
import { checkFinalizers } from './finalizer-checks';
import { ClusterFinding } from './finding';
import { checkOrphans, checkStalePods } from './garo-checks';
import { checkGuards } from './guard-checks';
import { checkHookRights } from './hook-checks';
import { checkKeptSecrets } from './kept-secret-checks';
import { checkGaroCredentials, checkNeeds } from './need-checks';
import { checkCapacity, controllerRow, ControllerRow, PoolRow, poolRows } from './overview';
import { checkPods } from './pod-checks';
import { checkAutoscalers, checkPoolStatus, checkSelectors } from './pool-checks';
import { checkRbac } from './rbac-checks';
import { checkExitingRunners, checkListenerHealth, checkShortages, checkUnreadableRunners } from './runner-checks';
import { checkEditedScaleSets, checkSharedScaleSets } from './scale-set-checks';
import { lookAgain, SecondLook } from './second-look';
import { Survey } from './survey';
import { checkVersions } from './version-checks';
import { checkWebhooks } from './webhook-checks';
import { DEPLOYMENT } from '../../fleet/kinds';
import { KubeObject } from '../../fleet/objects';
import { Cluster, Log } from '../client/cluster';

export interface Diagnosis {
  readonly controllers: readonly ControllerRow[];
  readonly pools: readonly PoolRow[];
  readonly findings: readonly ClusterFinding[];
  /** What may explain a waiting job, though nothing is wrong. */
  readonly notes: readonly ClusterFinding[];
}

export interface DoctorOptions {
  readonly namespace?: string;
  /** Whether to ask GitHub too. */
  readonly github?: boolean;
}

type Check = (survey: Survey, secondLook: SecondLook) => Iterable<ClusterFinding>;

/** What keeps a pool from taking jobs. Causes come before their symptoms. */
const POOL_CHECKS: Check[] = [
  checkReadAccess,
  checkControllersExist,
  checkCrds,
  checkVersions,
  checkUnreadableRunners,
  checkSharedScaleSets,
  checkEditedScaleSets,
  checkExternalSecrets,
  checkNeeds,
  checkGaroCredentials,
  checkRbac,
  checkHookRights,
  checkWebhooks,
  checkControllersReady,
  checkAutoscalers,
  checkSelectors,
  checkShortages,
  checkListenerHealth,
  checkExitingRunners,
  checkPoolStatus,
  checkPods,
  checkOrphans,
];
const CHECKS = [...POOL_CHECKS, checkStalePods, checkFinalizers, checkKeptSecrets, checkCapacity, checkGuards];

/** Changes nothing. */
export async function diagnose(cluster: Cluster, options: DoctorOptions, report: Log): Promise<Diagnosis> {
  const survey = await surveyFor(cluster, options.namespace);
  const inCluster = await run(CHECKS, cluster, survey);
  const inGitHub = options.github && (await (await import('./github-checks.js')).checkGitHub(cluster, survey, report));
  const all = [...(inGitHub || []), ...inCluster];
  const only = (notes: boolean): ClusterFinding[] =>
    all.flatMap(({ isNote = false, ...finding }) => (isNote === notes ? finding : []));
  return {
    controllers: survey.controllers.map(controllerRow),
    pools: poolRows(survey),
    findings: only(false),
    notes: only(true),
  };
}

/** The findings for some pools of one namespace, and for their controllers. */
export async function findingsFor(cluster: Cluster, pools: readonly KubeObject[]): Promise<ClusterFinding[]> {
  const survey = await Survey.take(cluster, pools[0].metadata.namespace, pools);
  return (await run(POOL_CHECKS, cluster, survey)).filter(({ isNote }) => !isNote);
}

async function run(checks: readonly Check[], cluster: Cluster, survey: Survey): Promise<ClusterFinding[]> {
  const secondLook = await lookAgain(cluster, survey);
  const findings = checks.flatMap((check) => [...check(survey, secondLook)]);
  return withEvidence(cluster, survey, findings);
}

/** A team that names no namespace means that of its context. */
async function surveyFor(cluster: Cluster, namespace?: string): Promise<Survey> {
  const survey = await Survey.take(cluster, namespace);
  if (namespace || survey.sees(DEPLOYMENT) || survey.pools.length) return survey;
  const own = await Survey.take(cluster, await cluster.defaultNamespace());
  return isTeam(own) ? own : survey;
}
