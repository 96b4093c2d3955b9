import { print, report, table } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { diagnose, Diagnosis, DoctorOptions } from '../../cluster/doctor';
import { count } from '../../fleet/collections';
import { Finding } from '../../rules/finding';

export async function doctor(options: ClusterOptions & DoctorOptions & { json?: boolean }): Promise<void> {
  const diagnosis = await diagnose(await Cluster.connect(options), options, report);
  print(options.json ? JSON.stringify(asJson(diagnosis), null, 2) : [...sections(diagnosis)].join('\n\n'));
  if (diagnosis.findings.length) process.exitCode = 1;
}

function asJson({ findings, notes, ...tables }: Diagnosis): object {
  const shown = ({ code, subject, message, fix, commands, evidence }: Finding): object => ({
    code,
    subject,
    cause: message,
    fix,
    commands,
    evidence,
  });
  return { ...tables, findings: findings.map(shown), notes: notes.map(shown) };
}

function* sections({ controllers, pools, findings, notes }: Diagnosis): Generator<string> {
  if (controllers.length) {
    yield table(
      ['CONTROLLER', 'NAMESPACE', 'NAME', 'VERSION', 'READY', 'WATCHES'],
      controllers.map(({ type, namespace, name, version, ready, replicas, watches }) => [
        type,
        namespace,
        name,
        version,
        `${ready}/${replicas}`,
        watches?.join(',') ?? 'all namespaces',
      ]),
    );
  }
  if (pools.length) {
    yield table(
      ['POOL', 'NAMESPACE', 'NAME', 'GITHUB', 'MIN', 'MAX', 'RUNNING', 'CONTROLLER', 'RUNS-ON', 'LABELS', 'GROUP'],
      pools.map(({ kind, namespace, name, github, min, max, pods, controller, runsOn, labels, group }) => [
        kind,
        namespace,
        name,
        github,
        min,
        max,
        pods && `${pods.running}/${pods.total}`,
        controller,
        runsOn,
        labels.join() || undefined,
        group,
      ]),
    );
  }
  yield* findings.map(describe);
  yield* notes.map(({ code, subject, message, fix }) => `Note [${code}] ${subject}\n  ${message} ${fix}`);
  if (findings.length) {
    const isPartial = findings.some(({ code }) => code === 'cannot-see');
    yield `${count(findings.length, 'finding')}.${isPartial ? ' There may be more in what could not be seen.' : ''}`;
  } else {
    yield pools.length
      ? 'No findings.'
      : `No findings, but there are no pools${controllers.length ? '' : ' and no controllers'}.`;
  }
}

export function describe({ code, subject, message, evidence = [], fix, commands = [] }: Finding): string {
  const lines = [
    `[${code}] ${subject}`,
    `  Cause: ${message.replace(/\s*\n\s*/g, ' ')}`,
    ...evidence.map((line) => `  Seen:  ${line}`),
    `  Fix:   ${fix}`,
  ];
  return [...lines, ...commands.map((command) => `    ${command}`)].join('\n');
}
