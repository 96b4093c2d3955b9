import fc from 'fast-check';
import { checkFiles } from '../../src/check';
import { keysOf, valueAt, withValue } from '../../src/sources/data';
import { autoscaler, deployment, fluxChart, helmRelease, RUNNER, useFiles, withPod } from '../import/support';

const { write } = useFiles();
const findingsIn = (documents: object[]) => checkFiles(write({ 'a.yaml': documents }).paths, {}).findings;

const VALUES = withPod(
  {
    nodeSelector: { pool: 'ci' },
    tolerations: [{ key: 'ci', operator: 'Exists', effect: 'NoSchedule' }],
    securityContext: { fsGroup: 1001 },
    containers: [
      {
        ...RUNNER,
        imagePullPolicy: 'Always',
        env: [{ name: 'A', value: '1' }],
        volumeMounts: [{ name: 'cache', mountPath: '/cache', readOnly: false }],
      },
    ],
    volumes: [{ name: 'cache', emptyDir: { sizeLimit: '1Gi' } }],
  },
  { runnerScaleSetName: 'linux', runnerGroup: 'build', minRunners: 1, maxRunners: 5, containerMode: { type: 'dind' } },
);
const CONTROLLER = {
  replicaCount: 1,
  flags: { logFormat: 'json', watchSingleNamespace: 'ci' },
  serviceAccount: { create: true },
};

/** Each has no finding. `at` is where the user's own settings start. */
const SOUND = [
  ...['0.10.1', '0.13.0', '0.14.2'].map((version) => ({
    documents: [helmRelease({ ...fluxChart('gha-runner-scale-set', version), values: VALUES })],
    at: ['spec', 'values'],
  })),
  {
    documents: [helmRelease({ ...fluxChart('gha-runner-scale-set-controller', '0.14.2'), values: CONTROLLER })],
    at: ['spec', 'values'],
  },
  {
    documents: [deployment({ ephemeral: true, dockerMTU: 1400, nodeSelector: { pool: 'ci' } }, { replicas: 2 })],
    at: ['spec'],
  },
  {
    documents: [
      autoscaler({ scaleDownDelaySecondsAfterScaleOut: 60, metrics: [{ type: 'PercentageRunnersBusy' }] }),
      deployment(),
    ],
    at: ['spec'],
  },
];

/** Keys of other releases, and of no release. */
const STRAYS = {
  runnerLabels: ['a'],
  scaleSetLabel: ['a'],
  namespaceOveride: 'ci',
  listenerMetric: {},
  remark: 'x',
  runnerGroupName: 'b',
};

function pathsIn(value: unknown, at: any[]): any[][] {
  if (typeof value !== 'object' || at.at(-1) === 'nodeSelector') return [];
  return Object.entries(value!).flatMap(([key, field]) => {
    const path = [...at, Array.isArray(value) ? Number(key) : key];
    return [...(Array.isArray(value) ? [] : [path]), ...pathsIn(field, path)];
  });
}

function without(root: any, path: readonly any[]) {
  const copy = structuredClone(root);
  const parent = valueAt(copy, path.slice(0, -1));
  if (Array.isArray(parent)) parent.splice(path.at(-1), 1);
  else delete parent[path.at(-1)];
  return copy;
}

const moved = (root: any, from: readonly any[], to: readonly any[]) =>
  withValue(without(root, from), to, valueAt(root, from));

/** What users get wrong. Each gives the document with one slip at a path. */
const SLIPS: ((root: any, path: any[], at: string[], pick: number) => unknown)[] = [
  (root, path, _, pick) => {
    const key = path.at(-1);
    const index = pick % (key.length - 1);
    const typos = [
      key.toLowerCase(),
      `${key}s`,
      key.slice(0, index) + key[index + 1] + key[index] + key.slice(index + 2),
    ];
    return moved(root, path, [...path.slice(0, -1), typos[pick % typos.length]]);
  },
  (root, path, at) =>
    valueAt(root, [...at, path.at(-1)]) === undefined ? moved(root, path, [...at, path.at(-1)]) : root,
  (root, path) => {
    const value = valueAt(root, path);
    if (typeof value === 'object') return root;
    return withValue(
      root,
      path,
      typeof value !== 'string' ? String(value) : /^\d+$/.test(value) ? Number(value) : value.toLowerCase(),
    );
  },
  (root, _, at, pick) => {
    const [key, value] = Object.entries(STRAYS)[pick % Object.keys(STRAYS).length];
    return withValue(root, [...at, key], value);
  },
];

/** The document after a fix that needs no judgement; nothing for any other fix. */
function applied(root: any, at: string[], { fix, path: found, code }: any) {
  const path = keysOf(found);
  const value = valueAt(root, path);
  if (/^remove it($|,)/.test(fix)) return without(root, path);
  if (fix === 'remove the quotes' || fix === 'write true or false, without quotes') {
    return withValue(root, path, JSON.parse(value));
  }
  if (fix === 'put it in quotes') return withValue(root, path, String(value));
  const [, meant, place] = /^(?:did you mean ([\w.[\]]+)\?|move it to ([\w.[\]]+))$/.exec(fix) ?? [];
  if (meant && code !== 'unknown-field') return withValue(root, path, meant);
  if (meant && !meant.includes('.')) return moved(root, path, [...path.slice(0, -1), meant]);
  // Each list of these documents has one item.
  const keys = (meant ?? place)
    ?.replace(/\[\w*\]/g, '.0')
    .split('.')
    .map((key) => (key === '0' ? 0 : key));
  return keys && moved(root, path, at.length > 1 ? [...at, ...keys] : keys);
}

test('the documents are sound', () => {
  for (const { documents } of SOUND) expect(findingsIn(documents)).toEqual([]);
});

test('a fix that can be applied mechanically removes its finding, and brings no other', () => {
  let count = 0;
  const property = fc.property(
    fc.constantFrom(...SOUND),
    fc.constantFrom(...SLIPS),
    fc.nat(),
    fc.nat(),
    ({ documents: [first, ...rest], at }, slip, where, pick) => {
      const paths = pathsIn(valueAt(first, at), at);
      const slipped = slip(first, paths[where % paths.length], at, pick) as object;
      const before = findingsIn([slipped, ...rest]);
      const keyOf = ({ code, path }) => `${code} ${keysOf(path).join('.')}`;
      for (const finding of before) {
        const mended = applied(slipped, at, finding);
        if (!mended) continue;
        count++;
        const others = before.filter((one) => one !== finding).map(keyOf);
        const left = findingsIn([mended, ...rest]).filter((one) => !others.includes(keyOf(one)));
        expect([keyOf(finding), finding.fix, left.map(keyOf)]).toEqual([keyOf(finding), finding.fix, []]);
      }
    },
  );
  fc.assert(property, { seed: 25, numRuns: 600 });
  expect(count).toBeGreaterThan(300);
});
