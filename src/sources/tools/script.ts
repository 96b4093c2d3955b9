import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { commandsIn, ShellCommand } from './shell';
import { textOf } from '../../manifests/read';
import { groupBy } from '../../manifests/values';
import { isFile } from '../../manifests/walk';
import { SCALE_SET } from '../charts/scale-set';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { chartAt, Installation } from '../helm/installer';
import { fileLayer, parseSetKey, setLayer } from '../helm/layers';
import { isCredential, Layers } from '../helm/release';
import { versionsOf } from '../helm/versions';
import { Source } from '../source';

const INSTALLS = /^helm3? +(install|upgrade) /;

const [ONE, MANY] = [{ type: 'string' }, { type: 'string', multiple: true }] as const;
const SETTERS = ['set', 'set-string', 'set-file'] as const;
const OPTIONS = {
  namespace: { ...ONE, short: 'n' },
  values: { ...MANY, short: 'f' },
  version: ONE,
  'kube-context': ONE,
  ...Object.fromEntries(SETTERS.map((flag) => [flag, MANY])),
  // These change nothing that the chart renders.
  ...Object.fromEntries(['timeout', 'kubeconfig', 'repo', 'history-max', 'description'].map((flag) => [flag, ONE])),
  install: { type: 'boolean', short: 'i' },
  ...Object.fromEntries(
    [
      'create-namespace',
      'wait',
      'wait-for-jobs',
      'atomic',
      'debug',
      'force',
      'cleanup-on-fail',
      'skip-crds',
      'reset-values',
    ].map((flag) => [flag, { type: 'boolean' } as const]),
  ),
} as const;

/** The commas between `a=1,b={2,3}`. */
const BETWEEN_SETTINGS = /(?<!\\),(?![^{}]{0,999}\})/;

export function isScript({ path, hints }: InputFile): boolean {
  return /\.(ba)?sh$/.test(path) && hints.deploysRunners;
}

/** The charts of ours that a shell script installs. Nothing, unless each command that may install one can be read. */
export function scriptInstallations(file: InputFile, repository: Repository): Installation[] | undefined {
  const commands = commandsIn(textOf(file.name), INSTALLS).filter(({ text, words = [text] }) =>
    words.some((word) => /gha-runner|actions-runner/.test(word)),
  );
  const installations = commands.flatMap((command) => installationOf(command, file, repository) ?? []);
  // With two commands for one release, the script does not show which values count.
  const releases = groupBy(installations, ({ address, name }) => `${address} ${name}`);
  return releases.size && releases.size === commands.length ? installations : undefined;
}

function installationOf(
  { words, line }: ShellCommand,
  file: InputFile,
  repository: Repository,
): Installation | undefined {
  const { values: flags, positionals } = argumentsOf(words);
  const [, , name, address] = positionals;
  if (positionals.length !== 4 || !chartAt(address)) return undefined;
  const at = (value: unknown): Source => ({
    value,
    file: file.name,
    isFound: true,
    locate: () => ({ file: file.name, line, path: [] }),
  });
  const known = (text: string | undefined): string | undefined => (text?.includes('$') ? undefined : text);

  const paths: (string | undefined)[] = (flags.values ?? []).map((path: string) => fileAt(path, file, repository));
  // Without any values, an upgrade keeps those that the release has.
  const hasValues = paths.length || SETTERS.some((flag) => flags[flag]);
  if (
    paths.includes(undefined) ||
    (!hasValues && (words![1] === 'upgrade' ? !flags.install : chartAt(address) === SCALE_SET))
  ) {
    return undefined;
  }
  const settings = SETTERS.flatMap((flag) =>
    (flags[flag] ?? []).flatMap((list: string) =>
      list.split(BETWEEN_SETTINGS).map((pair) => settingOf(pair, flag, at)),
    ),
  );
  if (settings.includes(undefined)) return undefined;
  return {
    address,
    name: known(name),
    namespace: known(flags.namespace),
    ...versionsOf(at(flags.version ?? /:(\d[\w.-]*)$/.exec(address)?.[1])),
    layers: () => [...paths.map((path) => fileLayer(at(path), path)), ...settings],
    origin: { ...at({}), cluster: known(flags['kube-context']) },
    isWrapped: true,
    seesCluster: true,
  };
}

/** An unknown flag gives no arguments, so the command counts as unread. */
function argumentsOf(args: string[] = []): { values: any; positionals: string[] } {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch {
    return { values: {}, positionals: [] };
  }
}

/** A script runs in its own folder or in one above, and a variable at the start of a path stands for one of those. */
function fileAt(given: string, script: InputFile, repository: Repository): string | undefined {
  const path = given.replace(/^(\$\{\w+\}|\$\(.*\))\//, '');
  const candidates = [repository.within(dirname(script.path), path), repository.fromRoot(script.path, path)];
  return path.startsWith('/') ? undefined : candidates.find((one) => one !== undefined && isFile(one));
}

/** A value from a variable or a file is unknown and gives nothing. For a credential, it is enough that one is given. */
function settingOf(pair: string, flag: string, at: (value: unknown) => Source): Layers[0] | undefined {
  const [key, text = ''] = pair.split(/=(.*)/s);
  const path = parseSetKey(at(key));
  if (flag !== 'set-file' && !/[$`]/.test(pair)) return setLayer(at(key), path, text, flag === 'set-string');
  return isCredential(path) ? { reference: at(key), what: 'a file or a variable', at: path } : undefined;
}
