import * as k8s from '../../k8s';
import { Path, Report, show } from '../problem';
import { LegacyPool, podLabelsOf, selectorOf } from './objects';
import { getOrAdd } from '../../manifests/values';
import { selects } from '../../upstream';
import { RESERVED_LABELS } from '../../upstream/legacy';

const SELECTOR: Path = ['spec', 'selector'];
const LABELS: Path = ['spec', 'template', 'metadata', 'labels'];

function shown({ matchLabels = {}, matchExpressions = [] }: k8s.LabelSelector): string {
  const terms = [
    ...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`),
    ...matchExpressions.map(({ key, operator, values }) => [key, operator, values?.join('|')].join(' ').trim()),
  ];
  return show(terms.join(', '));
}

export function checkSelector(pool: LegacyPool, report: Report): void {
  const { template, selector } = pool.spec;
  const labels = template.metadata?.labels ?? {};
  const keysAt = (object: object | undefined, path: Path): [string, Path][] =>
    Object.keys(object ?? {}).map((key) => [key, [...path, key]]);
  const reserved = [
    ...keysAt(labels, LABELS),
    ...keysAt(selector?.matchLabels, [...SELECTOR, 'matchLabels']),
    ...(selector?.matchExpressions ?? []).map(({ key }, index): [string, Path] => [
      key,
      [...SELECTOR, 'matchExpressions', index, 'key'],
    ]),
  ].filter(([key]) => RESERVED_LABELS.includes(key));
  for (const [key, path] of reserved) {
    report(path, 'reserved-label', `is "${key}", a label reserved by the controller`, 'use another label');
  }

  if (selector && !reserved.length && !selects(selector, labels)) {
    const message = `(${shown(selector)}) does not match the template's labels (${shown({ matchLabels: labels })})`;
    const consequence = 'the controller would never find the runners that it creates';
    report(SELECTOR, 'selector-mismatch', message, 'put the same labels in both', consequence);
  }
}

export function checkSelectorTerms(selector: k8s.LabelSelector | undefined, report: Report): void {
  if (!selector || Object.values(selector).some((terms) => Object.keys(terms).length)) return;
  report([], 'selector-overlap', 'is empty, and so matches every pod', 'leave it out');
}

/** Checks `pool` beside another pool. An autoscaler counts whatever its pool's selector finds. */
export function checkSelectorOverlap(pool: LegacyPool, other: LegacyPool, report: Report): void {
  if (pool.metadata.namespace !== other.metadata.namespace) return;
  const theirs = `the ${other.kind} ${show(other.metadata.name)}`;
  const fix = 'give each pool a label of its own, in its template and its selector';
  if (selects(selectorOf(pool), podLabelsOf(other))) {
    report(SELECTOR, 'selector-overlap', `(${shown(selectorOf(pool))}) also matches the pods of ${theirs}`, fix);
  } else if (selects(selectorOf(other), podLabelsOf(pool))) {
    const message = `are also matched by the selector (${shown(selectorOf(other))}) of ${theirs}`;
    report(LABELS, 'selector-overlap', message, fix);
  }
}

/** Finds the pools that one may overlap, without comparing every pair. */
export class SelectorIndex {
  /** Pools by each label of their pods, and under their bare namespace. */
  private readonly labelled = new Map<string, LegacyPool[]>();
  /** Pools by the rarest label that their selector demands. */
  private readonly selecting = new Map<string, LegacyPool[]>();

  /** Adds a pool, and gives the earlier ones to pass to `checkSelectorOverlap` with it. */
  public add(pool: LegacyPool): LegacyPool[] {
    const keysOf = (labels: object = {}): string[] =>
      [[], ...Object.entries(labels)].map((label) => JSON.stringify([pool.metadata.namespace, ...label]));
    const listIn = (map: Map<string, LegacyPool[]>, key: string): LegacyPool[] => getOrAdd(map, key, () => []);
    const own = keysOf(podLabelsOf(pool));
    const rarest = keysOf(selectorOf(pool).matchLabels).reduce((best, key) =>
      listIn(this.labelled, key).length <= listIn(this.labelled, best).length ? key : best,
    );
    const candidates = new Set([
      ...listIn(this.labelled, rarest),
      ...own.flatMap((key) => listIn(this.selecting, key)),
    ]);
    own.forEach((key) => listIn(this.labelled, key).push(pool));
    listIn(this.selecting, rarest).push(pool);
    return [...candidates];
  }
}
