import { dirname, join, resolve } from 'node:path';
import { installationsIn, POOL_OBJECT, POOL_VALUES } from './hints';
import { InputFile } from './input-file';
import { ancestorsOf, Repository } from './repository';
import { InputError, isKubernetesObject } from '../../manifests';
import { TemplateError } from '../../manifests/document';
import { MANIFEST_NAME, textOf } from '../../manifests/read';
import { countLineFeeds } from '../../manifests/split';
import { Wording } from '../../rules/finding';
import { ADMISSION_KINDS } from '../../rules/fleet/admission';
import { GROUPS } from '../../upstream';
import { valueAt } from '../data';
import { atLine } from '../findings';
import { isChartKey } from '../helm/recognize';

const WORKFLOWS = join('.github', 'workflows');
const FROM_CLUSTER = 'helm get values RELEASE -n NAMESPACE -o yaml';

/** By a file's name: what it is written for, and the command that gives something readable. */
const TOOLS: [name: RegExp, tool: string, command: string][] = [
  [/\.(tf|tofu|hcl|tftpl|tf\.json)$/, 'Terraform', `terraform console, or ${FROM_CLUSTER}`],
  [/helmfile|\.gotmpl$/, "Helmfile's templates", 'helmfile template'],
  [/\.(jsonnet|libsonnet)$/, 'Jsonnet', 'jsonnet'],
  [/\.cue$/, 'CUE', 'cue export'],
];

export function notRead(message: string, command: string): Wording {
  const fix = `render it with ${command}, and give the result`;
  return { code: 'not-read', message, consequence: 'those runners are neither checked nor imported', fix };
}

/** Reports the files about runners that could not be parsed, or from which nothing was taken. */
export function reportUnread(repository: Repository): void {
  let runnerPaths: Set<string> | undefined;
  for (const file of repository.files) {
    if (file.type === 'prose' || (file.isHandled && !file.failure)) continue;
    repository.attempt(() => {
      const unread = (file.hints.deploysRunners && unreadIn(file)) || undefined;
      const finding = file.failure
        ? warningForFailure(file, file.failure, unread, repository.files.length === 1)
        : unread;
      if (!finding && file.failure?.line) {
        const { line, reason } = file.failure;
        const severity = file.failure instanceof TemplateError ? 'warning' : 'error';
        const report = (loss: string): void =>
          repository.refuse(new InputError(file.name, line, `${reason}; ${loss}`), severity);
        if (file.type === 'yaml' && dirname(resolve(file.path)).endsWith(WORKFLOWS)) {
          report('its jobs are not checked');
        } else if (deploysAny(file, repository, (runnerPaths ??= pathsToRunners(repository)))) {
          report('any runners that it deploys are read without it');
        }
      }
      if (finding) repository.findings.push(atLine('warning', file.name, finding.line, finding.wording));
      return [];
    });
  }
}

interface Unread {
  readonly wording: Wording;
  readonly line: number;
  readonly installs?: boolean;
}

/** Throws a failure that is the user's to mend. A template gets a warning, and a file about other things nothing. */
function warningForFailure(
  file: InputFile,
  failure: InputError,
  unread: Unread | undefined,
  isAlone: boolean,
): Unread | undefined {
  const isUnopened = failure.line === undefined;
  const isOurs = !!unread || file.isHandled || (!isUnopened && hasChartKeys(file));
  if (!(failure instanceof TemplateError) && file.type !== 'template') {
    if (isOurs || (file.isNamed && (isUnopened || (isAlone && file.type === 'yaml')))) throw failure;
    return undefined;
  }
  // Values that the user names are meant to be read as they stand.
  if (isOurs && file.isNamed && file.type !== 'template' && !unread?.installs) throw failure;
  return isOurs ? (unread ?? described(file, failure.line ?? 0)) : undefined;
}

/** Whether a kustomization, Helmfile or the like that cannot be parsed names one of some absolute paths. */
function deploysAny(file: InputFile, repository: Repository, wanted: Set<string>): boolean {
  if (file.templateOf || !(file.isKustomization || file.hints.mayBeRelated)) return false;
  const paths = textOf(file.name).match(/(?<=(?:- |path:|chart:)\s{0,9}["']?)[./]{0,99}\w[\w./-]*/g) ?? [];
  return paths
    .flatMap((path) => [repository.within(dirname(file.path), path), repository.fromRoot(file.path, path)])
    .some((path) => path !== undefined && wanted.has(resolve(path)));
}

/** The absolute paths of the files that may lead to runners, and of the folders above them. */
function pathsToRunners({ files }: Repository): Set<string> {
  return new Set(files.filter(mayLeadToRunners).flatMap(({ path }) => ancestorsOf(resolve(path))));
}

function mayLeadToRunners({ type, isKustomization, hints }: InputFile): boolean {
  if (type !== 'yaml') return false;
  if (hints.mentionsRunners) return true;
  return isKustomization
    ? hints.refersOutside
    : hints.mayBeRelated && [...hints.kinds].some((kind) => !['Namespace', ...ADMISSION_KINDS].includes(kind));
}

function unreadIn(file: InputFile): Unread | undefined {
  if (file.failure && file.failure.line === undefined) throw file.failure;
  const text = textOf(file.name)
    .replaceAll('\0', '')
    .replace(/^[ \t]*(#|\/\/).*/gm, '');
  const lineAt = (index: number): number => 1 + countLineFeeds(text.slice(0, index));
  const installations = installationsIn(text);
  if (installations.length) {
    const [tool, command] = toolOf(file);
    const charts = [...new Set(installations.map(({ chart }) => chart))].join(' and ');
    const wording = notRead(`installs ${charts} through ${tool}, which cannot be read`, command);
    return { wording, line: lineAt(installations[0].index), installs: true };
  }
  const { index } = POOL_OBJECT.exec(text) ?? POOL_VALUES.exec(text) ?? {};
  return index !== undefined && mayHoldPool(file) ? described(file, file.failure?.line ?? lineAt(index)) : undefined;
}

function described(file: InputFile, line: number): Unread {
  const [tool, command] = toolOf(file);
  // Helm knows nothing of objects that another tool applies.
  const fitting = POOL_OBJECT.test(textOf(file.name)) ? command.replace(FROM_CLUSTER, 'kubectl get -o yaml') : command;
  return { wording: notRead(`describes runners through ${tool}, which cannot be read`, fitting), line };
}

function toolOf(file: InputFile): [tool: string, command: string] {
  if (file.templateOf) return ["a chart's templates", 'helm template'];
  if (file.hints.isYtt) return ['a template', 'ytt'];
  const [, tool, command] = TOOLS.find(([name]) => name.test(file.name)) ?? [];
  if (tool && command) return [tool, command];
  if (file.type === 'template' || file.failure) return ['a template', `the tool that fills it in, or ${FROM_CLUSTER}`];
  const kind = file.isParsed && file.objects.length === 1 && /^\w+$/.exec(file.objects[0].value.kind)?.[0];
  return [kind ? `an object of kind ${kind}` : 'a script or another tool', FROM_CLUSTER];
}

/** Programs name the same fields when they read or test pools, and so do CRDs, owners and the targets of patches. */
function mayHoldPool(file: InputFile): boolean {
  if (file.type === 'program') return !/\.([cm]?[jt]s|py|go|cs)$/.test(file.name);
  if (file.hints.kinds.has('CustomResourceDefinition')) return false;
  if (!MANIFEST_NAME.test(file.name) || !file.isParsed || file.failure) return true;
  return file.documents.some(({ value }) => holdsPool(value));
}

function holdsPool(value: unknown): boolean {
  if (typeof value === 'string') return POOL_VALUES.test(value);
  if (isRunnerObject(value) && valueAt(value, 'spec')) return true;
  return typeof valueAt(value, 'githubConfigUrl') === 'string' || Object.values(value ?? {}).some(holdsPool);
}

export function isRunnerObject(value: unknown): boolean {
  return isKubernetesObject(value) && GROUPS.includes(value.apiVersion.split('/')[0]);
}

/** Whether a file that cannot be parsed looks like a chart's values, though not those of a whole pool. */
function hasChartKeys(file: InputFile): boolean {
  if (!file.isNamed && !file.hints.mentionsRunners) return false;
  const keys = textOf(file.name).match(/^\w+(?= *:)/gm) ?? [];
  return file.isPipe || (keys.length > 0 && keys.every((key) => isChartKey(key)));
}
