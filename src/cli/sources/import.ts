import { formatFinding } from './findings';
import { formatOnce } from './notes';
import type { ClusterOptions } from '../../cluster/client/kubectl';
import { importFiles, manifestsOf } from '../../import';
import { literalVariablesIn } from '../../import/common/credentials';
import { toYamlStream } from '../../manifests';
import { makeOutputPrivate } from '../../manifests/private-files';
import { show } from '../../rules/problem';
import { chartNamed } from '../../sources/charts';

export interface ImportFlags extends ClusterOptions {
  readonly fromCluster?: boolean;
  readonly chart?: string;
  readonly release?: string;
  readonly namespace?: string;
  readonly emit: 'typescript' | 'manifests';
  readonly to?: 'scale-set';
  readonly verbose?: boolean;
}

export async function runImport(paths: string[], flags: ImportFlags): Promise<void> {
  const { chart, release, namespace, emit, to, verbose } = flags;
  const options = { release, namespace, chart: chartNamed(chart), toScaleSet: !!to };
  const { findings, program } = flags.fromCluster
    ? await (await import('./import-cluster.js')).importCluster(flags, options)
    : importFiles(paths, options);
  process.stderr.write(
    verbose ? findings.map((one) => formatFinding(one, process.stderr)).join('') : formatOnce(findings),
  );
  if (!program) throw new Error('nothing was imported');
  if (emit === 'manifests') {
    const objects = manifestsOf(program, process.env);
    if (program.variables.size) makeOutputPrivate();
    process.stdout.write(toYamlStream(objects));
    return;
  }
  const { printProgram } = await import('../../import/program/print.js');
  process.stdout.write(await printProgram(program));
  const literals = new Set(program.declarations.flatMap(({ props }) => literalVariablesIn(props)));
  if (literals.size) {
    const names = [...literals].map((name) => show(name).slice(1, -1)).join(', ');
    process.stderr.write(`The app holds the values of ${names}. See that none is a credential before you commit it.\n`);
  }
  const variables = [...program.variables.values()];
  if (variables.length) process.stderr.write(`The app reads ${variables.join(', ')} from the environment.\n`);
}
