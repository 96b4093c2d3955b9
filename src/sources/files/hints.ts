import { closeSync, openSync, readSync } from 'node:fs';
import { ADMISSION_KINDS } from '../../rules/fleet/admission';
import { GROUPS } from '../../upstream';
import { CHARTS } from '../charts';
import { CHART_NAMES } from '../charts/chart-names';
import { EXPERIMENTAL } from '../charts/experimental';

/** What a search of a file's text shows. Parsing takes many times as long, and most files need none. */
export interface Hints {
  /** Whether it names a runner chart or kind, or has keys that mark a chart's values. */
  mentionsRunners: boolean;
  /** Whether it seems to hold a pool or to install a chart. */
  deploysRunners: boolean;
  /** Whether it may be a workflow, a Namespace, or something that deploys other files. */
  mayBeRelated: boolean;
  /** Whether it is a template of ytt, which passes for YAML because its markers are comments. */
  isYtt: boolean;
  /** Those of its Kubernetes objects. */
  readonly kinds: Set<string>;
  /** Whether it may include files above its folder, or generate what others refer to. */
  refersOutside: boolean;
  bytes: number;
}

const ANY_GROUP = GROUPS.join('|').replaceAll('.', '\\.');
const MENTION = new RegExp(
  `gha-r|actions-runner|githubConfig|summerwind|Runner(Deployment|Set|Autoscaler)|GithubActionRunner|name: ["']?\\$job|${ANY_GROUP}`,
  'i',
);

const DISTINCTIVE_KEYS = [...CHARTS, EXPERIMENTAL].flatMap(({ distinctiveKeys }) =>
  distinctiveKeys.map((key) => key.split('.')),
);
const DISTINCTIVE_WORD = new RegExp(`\\b(${[...new Set(DISTINCTIVE_KEYS.flat())].join('|')})["']? *:`, 'g');

const CHART = `(?<chart>(?:${CHART_NAMES.join('|')})(?:-experimental)?)(?![\\w./-])`;
const INSTALLATIONS = [
  `oci://\\S{0,200}/${CHART}`,
  `chart(?:_?(?:name|ref))?["']? *:?[:=] *(?:pulumi.String\\()?["']?(?:[^\\s"']{0,200}/)?${CHART}`,
  `\\bhelm +(?:install|upgrade|template)\\b[^]{0,600}?(?<!\\.io|\\.com/actions|\\.io/actions)/${CHART}`,
  `default *= *"(?=gha)${CHART}`,
  '/download/\\S{0,50}(?<chart>actions-runner-controller)\\.yaml',
].map((pattern) => new RegExp(pattern, 'gi'));

export const POOL_VALUES = /\bgithubConfig(Url|Secret)["']? *[:=]/;
export const POOL_OBJECT = new RegExp(`apiVersion["']? *[:=] *["']?(${ANY_GROUP})/`);

const KIND = /(?:^kind|"kind") *: *["']?(\w{1,63})/gm;
const RELATED_TEXT = /runs-on|^jobs:|^releases:|repository: *["']?file:/m;
const RELATED_KINDS = ['Kustomization', 'Application', 'ApplicationSet', 'Namespace', ...ADMISSION_KINDS];
const VALUES_HOLDERS = ['HelmRelease', 'Application', 'ApplicationSet', 'ConfigMap'];
/** A HelmRelease need not name our chart: it may refer to a folder or to another object. */
const INDIRECT_RELEASE = /chart: *["']?[.\w-]*\/|\barc\b|runner/;

const CHUNK = Buffer.allocUnsafe(2 ** 20);
/** Longer than any match. */
const OVERLAP = 1000;

export function noHints(): Hints {
  return {
    mentionsRunners: false,
    deploysRunners: false,
    mayBeRelated: false,
    isYtt: false,
    kinds: new Set(),
    refersOutside: false,
    bytes: 0,
  };
}

export function hintsIn(path: string, isYaml: boolean): Hints {
  const hints = noHints();
  const descriptor = openSync(path, 'r');
  try {
    for (let position = 0, length = CHUNK.length; length === CHUNK.length; position += length - OVERLAP) {
      length = readSync(descriptor, CHUNK, 0, CHUNK.length, position);
      hints.bytes = position + length;
      // Without its zero bytes, UTF-16 shows its hints too, and so gets the error that names its encoding.
      const text = CHUNK.toString('latin1', 0, length).replace(/^\xef\xbb\xbf/, '');
      addHints(text.replaceAll('\0', ''), hints, isYaml);
    }
  } finally {
    closeSync(descriptor);
  }
  return hints;
}

/** A Helm command that installs nothing by itself, with its continued lines. */
const LOOKS_ONLY = /\bhelm +(?:template|lint|show|inspect|pull|search|diff)\b(?:.*\\\r?\n){0,99}.*/g;

/** Where a text has a tool install one of the charts. */
export function installationsIn(whole: string): { chart: string; index: number }[] {
  const text = whole.replace(LOOKS_ONLY, (command) =>
    /\| *kubectl +apply/.test(command) ? command : ' '.repeat(command.length),
  );
  return INSTALLATIONS.flatMap((pattern) => [...text.matchAll(pattern)])
    .map((match) => ({ chart: match.groups!.chart, index: match.index! + match[0].length }))
    .sort((a, b) => a.index - b.index);
}

function addHints(text: string, hints: Hints, isYaml: boolean): void {
  for (const [, kind] of text.matchAll(KIND)) hints.kinds.add(kind);
  hints.refersOutside ||= text.includes('..') || text.includes('Generator');
  hints.mayBeRelated ||=
    RELATED_KINDS.some((kind) => hints.kinds.has(kind)) ||
    (hints.kinds.has('HelmRelease') && INDIRECT_RELEASE.test(text)) ||
    RELATED_TEXT.test(text);
  if (MENTION.test(text)) {
    hints.mentionsRunners = true;
    hints.isYtt ||= /^#@ load\(|: #@ /m.test(text);
    hints.deploysRunners ||= POOL_VALUES.test(text) || POOL_OBJECT.test(text) || installationsIn(text).length > 0;
  } else if (isYaml && (!hints.kinds.size || VALUES_HOLDERS.some((kind) => hints.kinds.has(kind)))) {
    const words = new Set(Array.from(text.matchAll(DISTINCTIVE_WORD), ([, word]) => word));
    hints.mentionsRunners ||= words.size > 0 && DISTINCTIVE_KEYS.some((keys) => keys.every((key) => words.has(key)));
  }
}
