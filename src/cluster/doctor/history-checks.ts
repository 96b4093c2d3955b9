// What has gone wrong lately, and has left no object behind. Only a pool's present runners count, so a finding clears
// once the pool has been changed or rolled.
import { LONG_LOG_LINES, Reader, RECENT_MINUTES } from './reader';
import { newestSetOf } from './readiness';
import { Survey } from './survey';
import { count, getOrAdd, groupBy, someOf } from '../../fleet/collections';
import { hookUsersOf } from '../../fleet/hooks';
import { LISTENER, POD, SCALE_SET, STATEFUL_SET } from '../../fleet/kinds';
import { isA, KubeObject, titleOf } from '../../fleet/objects';
import { runnerImageOf } from '../../fleet/runner-image';
import { Finding } from '../../rules/finding';
import { LISTENER_CONTAINER, RunnerEnd, runnerEndsIn, startedJobsIn } from '../../upstream/scale-set';

const LATELY = `In the last ${RECENT_MINUTES} minutes`;
const ENDS_IN_A_ROW = 3;
/** The reasons with which a kubelet turns away a pod that was given to it without the scheduler. */
const REFUSED_BY_NODE =
  /^(OutOf.+|NodeAffinity|NodePorts|TaintToleration|UnexpectedAdmissionError|TopologyAffinityError)$/;
const JOB_POD = /-(workflow|step-\w+(-\w+)?)$/;

export async function checkHistory(survey: Survey): Promise<Finding[]> {
  const reader = new Reader(survey);
  const [ofRunners, ofJobPods] = await Promise.all([checkRunnerEnds(survey, reader), checkJobPods(survey, reader)]);
  const unread: Finding = {
    code: 'unchecked',
    severity: 'note',
    subject: 'recent jobs',
    message:
      "You may not read the controller's log or the pools' events, so jobs that were killed were not looked for.",
    fix: 'Run doctor as a user who may get pods/log and list events.',
  };
  return [...ofRunners, ...ofJobPods, ...(reader.wasForbidden ? [unread] : [])];
}

async function checkRunnerEnds(survey: Survey, reader: Reader): Promise<Finding[]> {
  const bySet = new Map(
    survey.pools
      .filter((pool) => isA(pool, SCALE_SET))
      .map((pool) => [`${pool.metadata.namespace}/${newestSetOf(survey, pool)?.metadata.name}`, pool]),
  );
  const controllers = bySet.size ? survey.controllers.filter(({ family }) => family === 'scale-set') : [];
  const logs = (await Promise.all(controllers.map((controller) => reader.controllerLogs(controller)))).flat();
  const ends = groupBy(
    logs.flatMap(({ log }) => runnerEndsIn(log)),
    ({ namespace, name }) => bySet.get(`${namespace}/${name.replace(/-runner-\w+$/, '')}`),
  );
  const findings = [...ends].map(([pool, own]) => (pool ? findingsOfPool(survey, reader, pool, own) : []));
  return (await Promise.all(findings)).flat();
}

async function findingsOfPool(survey: Survey, reader: Reader, pool: KubeObject, ends: RunnerEnd[]): Promise<Finding[]> {
  const listener = survey.partsOf(pool, LISTENER).map((one) => survey.podOf(one))[0];
  const listeningSince = Date.parse(listener?.metadata.creationTimestamp ?? '');
  const killed = ends.filter(({ outcome }) => outcome === 'lost-job').reverse();
  // Only this listener's log can show that a runner had no job.
  const last = ends.filter(({ began = 0 }) => began >= listeningSince).slice(-ENDS_IN_A_ROW);
  const mayBeRefused =
    last.length === ENDS_IN_A_ROW && last.every(({ outcome }) => outcome === 'succeeded') && !survey.hasJobs(pool);
  if (!killed.length && !mayBeRefused) return [];

  const log = listener && (await reader.log(listener, LISTENER_CONTAINER, LONG_LOG_LINES));
  const jobs = startedJobsIn(log ?? '');
  const findings: Finding[] = [];
  if (killed.length) {
    const describe = ({ name, reason, detail, exitCode }: RunnerEnd): string => {
      const { repository, job } = jobs.get(name) ?? {};
      const cause = [reason, exitCode && `status ${exitCode}`, detail].filter(Boolean).join(', ');
      return survey.quote(
        `${[repository, job && `"${job}"`, `on ${name}`].filter(Boolean).join(' ')} (${cause || 'its pod failed'})`,
      );
    };
    findings.push({
      code: 'job-killed',
      severity: 'warning',
      subject: titleOf(pool),
      message: `${LATELY}, ${count(killed.length, 'job')} lost the runner: ${someOf(killed.map(describe))}.`,
      fix: "OOMKilled or status 137 is usually the memory limit: raise it in the pool's resources. After an eviction, request the memory or disk that the node ran short of. Then apply, and run the job again.",
    });
  }
  if (mayBeRefused && log && !last.some(({ name }) => jobs.has(name))) {
    findings.push({
      code: 'runner-idle-exits',
      severity: 'error',
      subject: titleOf(pool),
      message: `Its last ${ENDS_IN_A_ROW} runners ended with status 0 and no job. A runner before 2.333 does so when GitHub refuses its release, and so does a command that does not start the runner.`,
      fix: `Apply the pool with a newer image than ${survey.quote(runnerImageOf(survey.fleet, pool))}. If that tag moves, pull it anew:`,
      commands: [survey.rollCommand(pool)],
    });
  }
  return findings;
}

/** The hook deletes such a pod at once, so its event is what remains. */
async function checkJobPods(survey: Survey, reader: Reader): Promise<Finding[]> {
  const users = survey.pools.flatMap((pool) => survey.fleet.unlessMalformed(pool, () => hookUsersOf(pool)));
  const refusals = new Map<string, Promise<KubeObject[]>>();
  const refusalsIn = async (namespace: string): Promise<KubeObject[]> =>
    (await reader.warnings(namespace)).filter(
      ({ reason, involvedObject: { kind, name } }) =>
        kind === POD.kind && JOB_POD.test(name) && REFUSED_BY_NODE.test(reason),
    );
  const findings = users.map(async ({ pool, jobNamespace }): Promise<Finding[]> => {
    const sets = [newestSetOf(survey, pool) ?? [], survey.partsOf(pool, STATEFUL_SET)].flat();
    if (!sets.length) return [];
    const events = (await getOrAdd(refusals, jobNamespace, () => refusalsIn(jobNamespace))).filter(
      ({ involvedObject }) => sets.some(({ metadata }) => involvedObject.name.startsWith(`${metadata.name}-`)),
    );
    if (!events.length) return [];
    const [{ involvedObject, reason, message }] = events;
    return [
      {
        code: 'job-pod-refused',
        severity: 'warning',
        subject: titleOf(pool),
        message: `${LATELY}, a node refused ${count(events.length, 'job pod')}, which fails the job. ${involvedObject.name}: ${survey.quote(`${reason}: ${message}`)}`,
        fix: "The hook puts a job's pod on its runner's node without asking the scheduler. Use a RunnerScaleSet's ContainerMode.kubernetes() with no hook settings of your own, whose jobs wait for room. Or have the runner request that room, and apply.",
      },
    ];
  });
  return (await Promise.all(findings)).flat();
}
