import { print, printLines, report } from './output';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { diagnose, Diagnosis, DoctorOptions } from '../../cluster/doctor';
import { count } from '../../fleet/collections';
import { Finding } from '../../rules/finding';
import { Line, table } from '../terminal';

type Options = ClusterOptions & DoctorOptions & { format: 'text' | 'json'; verbose?: boolean };

export async function doctor(options: Options): Promise<void> {
  const diagnosis = await diagnose(await Cluster.connect(options), options, report);
  if (options.format === 'json') print(JSON.stringify(asJson(diagnosis), null, 2));
  else printLines([...sections(diagnosis, options)].flatMap((lines) => [{ text: '' }, ...lines]).slice(1));
  if (diagnosis.findings.length) process.exitCode = 1;
}

function asJson({ findings, notes, ...tables }: Diagnosis): object {
  const shown = ({ code, severity, subject, message, fix, commands, evidence }: Finding): object => ({
    code,
    severity,
    subject,
    cause: message,
    fix,
    commands,
    evidence,
  });
  return { ...tables, findings: findings.map(shown), notes: notes.map(shown) };
}

function* sections({ controllers, pools, findings, notes }: Diagnosis, { verbose }: Options): Generator<Line[]> {
  if (controllers.length) {
    const text = table(
      ['CONTROLLER', 'NAMESPACE', 'NAME', 'VERSION', 'READY', 'WATCHES'],
      controllers.map(({ type, namespace, name, version, ready, replicas, watches }) => [
        type,
        namespace,
        name,
        version,
        `${ready}/${replicas}`,
        watches?.join(',') ?? 'all namespaces',
      ]),
      { verbose, spare: ['WATCHES'] },
    );
    yield [{ text }];
  }
  if (pools.length) {
    const text = table(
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
      { verbose, spare: ['CONTROLLER', 'POOL', 'GROUP', 'GITHUB', 'LABELS'] },
    );
    yield [{ text }];
  }
  yield* findings.map(describe);
  for (const { code, subject, message, fix } of notes) {
    yield [{ text: `Note [${code}] ${subject}`, severity: 'note' }, { text: `  ${message} ${fix}` }];
  }
  const doubt = findings.some(({ code }) => code === 'cannot-see')
    ? ' There may be more in what could not be seen.'
    : '';
  const emptiness = pools.length ? '' : `, but there are no pools${controllers.length ? '' : ' and no controllers'}`;
  yield [{ text: findings.length ? `${count(findings.length, 'finding')}.${doubt}` : `No findings${emptiness}.` }];
}

export function describe({ code, severity, subject, message, evidence = [], fix, commands = [] }: Finding): Line[] {
  const lines = [
    `  Cause: ${message.replace(/\s*\n\s*/g, ' ')}`,
    ...evidence.map((line) => `  Seen:  ${line}`),
    `  Fix:   ${fix}`,
    ...commands.map((command) => `    ${command}`),
  ];
  return [{ text: `[${code}] ${subject}`, severity }, ...lines.map((text) => ({ text }))];
}
