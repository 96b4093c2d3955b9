import { unique } from '../../../fleet/collections';
import { valuesOf } from '../../../fleet/credentials';
import { familyOf, SECRET } from '../../../fleet/kinds';
import { isA, KubeObject } from '../../../fleet/objects';
import { getOrAdd, isMapping } from '../../../manifests/values';
import { holdsCredential, isNamedCredential, redact } from '../../../rules/redact';
import { Difference } from '../../../upstream';
import { VALUES_HASH_ANNOTATION, VERSION_LABEL } from '../../../upstream/scale-set';

const HIDDEN = '***';
const LONGEST_VALUE = 160;
const LONGEST_LIST = 60;
/** A shorter value of a Secret is hidden only where it stands alone, since it may be any common word. */
const SHORTEST_EMBEDDED = 8;

/** The props that a pool's or an autoscaler's fields come from, where their names differ. */
const PROPS = new Map(
  Object.entries({
    githubConfigUrl: 'github',
    githubConfigSecret: 'auth',
    githubAPICredentialsFrom: 'auth',
    tokenRef: 'auth',
    githubServerTLS: 'caCertificate',
    runnerScaleSetName: 'runsOn',
    runnerScaleSetLabels: 'runnerLabels',
    labels: 'runnerLabels',
    group: 'runnerGroup',
    minReplicas: 'minRunners',
    maxReplicas: 'maxRunners',
  }),
);

/** Whether a field only stands for others. Such a hash may be of a credential, so it is never shown. */
export function isHash({ path }: Difference): boolean {
  const key = path.at(-1)!;
  return key === VALUES_HASH_ANNOTATION || /^cdk8s-actions-runners\/\w+-hash$|^checksum\//.test(key);
}

/** Puts differences into words that hold no credential: neither what looks like one, nor a value of these Secrets. */
export class Wording {
  private readonly secrets: ReadonlySet<string>;
  private readonly embeddable: readonly string[];
  /** A fleet repeats the same few keys and values, and looking for credentials is slow. */
  private readonly shown = new Map<string, string>();

  constructor(objects: readonly KubeObject[]) {
    const values = objects.filter((object) => isA(object, SECRET)).flatMap((secret) => Object.values(valuesOf(secret)));
    const forms = unique(values).flatMap((value) => [value.trim(), Buffer.from(value).toString('base64')]);
    this.secrets = new Set(forms.filter(Boolean));
    this.embeddable = forms.filter(({ length }) => length >= SHORTEST_EMBEDDED).sort((a, b) => b.length - a.length);
  }

  /** `image` for `spec.template.spec.containers.runner.image`. */
  public settingOf(object: KubeObject, path: readonly string[]): string {
    const dotted = path.map((key) => this.hide(key)).join('.');
    if (path[0] === 'metadata') return path[2] === VERSION_LABEL ? 'version' : dotted.slice('metadata.'.length);
    return dotted
      .replace(/^spec\.(?:(?:template|podTemplateSpec)\.spec\.)?/, '')
      .replace(/^containers\.(?:runner|manager)\./, '')
      .replace(/\.value$/, '')
      .replace(/^\w+/, (field) => (familyOf(object) && PROPS.get(field)) || field);
  }

  public describeIn(object: KubeObject, difference: Difference): string {
    return this.describe(this.settingOf(object, difference.path), difference);
  }

  /** `image: r:1 → r:2`. */
  public describe(setting: string, { path, from, to }: Difference): string {
    const name = path.at(path.at(-1) === 'value' ? -2 : -1)!;
    const values = [from, to].map((value) => (isMapping(value) && 'value' in value ? value.value : value));
    const [old, now] = values.map((value) => this.textOf(name, value));
    if (old === undefined || now === undefined || old === now) {
      return `${setting}: ${from === undefined ? 'added' : to === undefined ? 'removed' : 'changed'}`;
    }
    const isLongList = [from, to].every(Array.isArray) && old.length + now.length > LONGEST_LIST;
    const sides = isLongList ? [wordsOnlyIn(old, now), wordsOnlyIn(now, old)] : [old, now];
    const [before, after] = sides.map(shortened);
    return `${setting}: ${before === after ? 'changed' : `${before} → ${after}`}`;
  }

  /** Nothing for a value that is not to be shown. A list is read whole, since a flag may make the next word a secret. */
  private textOf(name: string, value: unknown): string | undefined {
    if (value === undefined) return '(none)';
    const words = [value].flat();
    if (words.some((word) => typeof word === 'object')) return undefined;
    if (words.some((word) => isScript(name, String(word)))) return undefined;
    const text = words.join(' ');
    if (!PROPS.has(name) && isNamedCredential(name, text)) return undefined;
    if (typeof value !== 'number' && this.secrets.has(text)) return undefined;
    // An image's tag may be a commit, which looks like one of GitHub's older tokens.
    const isCommit = name === 'image' && /:[\w.-]*[\da-f]{40}/.test(text) && !holdsCredential(text);
    return (isCommit ? this.withoutSecrets(text) : this.hide(text)) || '""';
  }

  private hide(text: string): string {
    return getOrAdd(this.shown, text, () => redact(this.withoutSecrets(text)));
  }

  private withoutSecrets(text: string): string {
    return this.embeddable.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  }
}

/** A script can hold a credential in any form. The library keeps a pod's files, such as hooks, in annotations of its own. */
function isScript(name: string, text: string): boolean {
  return /\s/.test(text) && (/^(command|args)$|^cdk8s-actions-runners\//.test(name) || /[\n|;&]/.test(text));
}

function wordsOnlyIn(text: string, other: string): string {
  const others = new Set(other.split(' '));
  const own = text.split(' ').filter((word) => !others.has(word));
  return own.join(' ') || '(none)';
}

function shortened(text: string): string {
  const line = text.replace(/\s/g, ' ');
  return line.length > LONGEST_VALUE ? `${line.slice(0, LONGEST_VALUE)}…` : line;
}
