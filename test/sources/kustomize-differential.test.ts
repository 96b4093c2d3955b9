import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { fluxPool, useRepositories } from './support';
import { parseDocuments, toYaml } from '../../src/manifests';
import { deployedIn } from '../../src/sources/deployments';
import { Repository } from '../../src/sources/files/repository';
import { deployment } from '../import/support';
import { describeWith } from '../support/needs';

const repository = useRepositories();
const RUNS = Number(process.env.KUSTOMIZE_RUNS ?? 150);

const oneOf = fc.constantFrom;
const some = (fields: Record<string, fc.Arbitrary<unknown>>, freq = 3) =>
  fc.record(
    Object.fromEntries(
      Object.entries(fields).map(([key, one]) => [
        key,
        fc.oneof({ arbitrary: fc.constant(undefined), weight: freq - 1 }, { arbitrary: one, weight: 1 }),
      ]),
    ),
  );

const POOLS = [
  fluxPool({ maxRunners: 2, runnerGroup: 'a', scaleSetLabels: ['x', 'y'], minRunners: '1' }),
  {
    ...deployment({ image: 'runner:1', containers: [{ name: 'runner', image: 'runner:1' }] }),
    metadata: { name: 'build', namespace: 'ci', labels: { size: 'small' } },
  },
];

const name = oneOf('pool', 'build', 'a-pool', 'a-build', 'pool-z', 'a-pool-z', 'other');
const namespace = oneOf('ci', 'east', 'west', 'default');
const target = some(
  {
    kind: oneOf('HelmRelease', 'RunnerDeployment', 'Runner.*', 'Helm'),
    name: fc.oneof(name, oneOf('.*pool', 'a-(pool|build)', '[[:alpha:]]+', '(?i)POOL', 'pool|x')),
    namespace: fc.oneof(namespace, fc.constant('.*st')),
    labelSelector: oneOf(
      'tier=runners',
      'tier!=runners',
      'size',
      '!size',
      'size in (small, large),tier',
      'tier notin (web)',
      'size==large',
    ),
    annotationSelector: oneOf('owner=ci', '!owner'),
    group: oneOf('helm.toolkit.fluxcd.io', 'actions.*'),
  },
  5,
);

const spec = fc.oneof(
  fc.record({
    values: some({
      maxRunners: oneOf<unknown>(7, null, '8'),
      minRunners: oneOf<unknown>(3, '2', '4'),
      runnerGroup: oneOf<unknown>('b', null, {}),
      scaleSetLabels: oneOf<unknown>(['z'], [], { $patch: 'delete' }),
      proxy: oneOf<unknown>({}, { http: null }),
    }),
  }),
  fc.record({
    template: fc.record({ spec: some({ labels: oneOf(['gpu']), containers: oneOf([{ name: 'docker' }]) }, 2) }),
  }),
);
const merge = fc
  .record({
    type: oneOf(...POOLS),
    spec,
    metadata: some({ namespace, labels: oneOf({ size: 'large' }) }),
    name: fc.option(name, { freq: 2 }),
    isDeletion: oneOf(true, ...Array(9).fill(false)),
  })
  .map(({ type: { apiVersion, kind, metadata }, isDeletion, ...own }) => ({
    apiVersion,
    kind,
    metadata: {
      ...(metadata as object),
      ...(own.name && { name: own.name }),
      ...JSON.parse(JSON.stringify(own.metadata)),
    },
    ...(isDeletion ? { $patch: 'delete' } : { spec: JSON.parse(JSON.stringify(own.spec)) }),
  }));
const operations = fc.array(
  fc
    .record({
      op: oneOf('add', 'add', 'replace', 'remove'),
      path: oneOf(
        '/spec/replicas',
        '/spec/replicas',
        '/metadata/name',
        '/metadata/namespace',
        '/spec/values/maxRunners',
        '/spec/values/scaleSetLabels/1',
        '/spec/values/scaleSetLabels/2',
        '/spec/values/scaleSetLabels/-',
        '/metadata/labels/a~1b',
      ),
      value: oneOf('other', 'west'),
    })
    .filter(({ op, path }) => op !== 'remove' || path !== '/metadata/name'),
  { minLength: 1, maxLength: 2 },
);

const settings = some({
  namespace,
  namePrefix: fc.constant('a-'),
  nameSuffix: fc.constant('-z'),
  commonLabels: fc.constant({ tier: 'web' }),
  labels: fc
    .record({ pairs: fc.constant({ tier: 'runners' }), includeSelectors: fc.boolean(), includeTemplates: fc.boolean() })
    .map((one) => [one]),
  commonAnnotations: fc.constant({ owner: 'ci' }),
}).chain((plain) =>
  fc
    .record({
      patches: fc.array(
        fc.oneof(
          fc.record({ target, patch: merge.map((one) => toYaml(one)) }),
          fc.record({ patch: merge.map((one) => toYaml(one)) }),
          fc.record({ target, patch: operations.map((one) => toYaml(one)) }),
        ),
        { maxLength: 2 },
      ),
      rare: some(
        {
          patchesStrategicMerge: merge.map((one) => [toYaml(one)]),
          patchesJson6902: fc
            .record({ target: fc.record({ name }), patch: operations.map((one) => toYaml(one)) })
            .map((one) => [one]),
          images: oneOf([{ name: 'run.er', newTag: '2' }], [{ name: 'other', newTag: '2' }]),
          replacements: fc
            .record({
              source: fc.record({ name, fieldPath: oneOf('metadata.name', 'metadata.namespace') }),
              targets: fc
                .record({
                  select: some({ name, kind: oneOf('HelmRelease') }, 2),
                  fieldPaths: oneOf(['spec.values.runnerGroup'], ['spec.group']),
                  options: fc.record({ create: fc.boolean() }),
                })
                .map((one) => [one]),
            })
            .map((one) => [one]),
        },
        10,
      ),
    })
    .map(({ patches, rare }) => ({ ...plain, patches, ...rare })),
);

describeWith(['cluster'], 'beside kubectl kustomize', () => {
  test('a build gives the same objects, fails where it fails, or is reported as unread', () => {
    const seen = { same: 0, failed: 0, unread: 0 };
    const sorted = (objects: any[]) => objects.sort((a, b) => a.kind.localeCompare(b.kind));
    const property = fc.property(settings, fc.option(settings, { freq: 2 }), settings, (base, component, overlay) => {
      const { folder } = repository({
        'base/pools.yaml': POOLS,
        'base/kustomization.yaml': { resources: ['pools.yaml'], ...base },
        'part/kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...component },
        'prod/kustomization.yaml': { resources: ['../base'], components: component ? ['../part'] : [], ...overlay },
      });
      const prod = join(folder, 'prod');
      const findings = [];
      const { resources, faults } = deployedIn(new Repository([prod], findings));
      const real = spawnSync(join(process.env.KUBEBUILDER_ASSETS!, 'kubectl'), ['kustomize', prod], {
        encoding: 'utf8',
      });
      const outcome =
        faults.length || findings.length
          ? 'failed'
          : resources.some(({ caveats }) => caveats?.length)
            ? 'unread'
            : 'same';
      seen[outcome]++;
      if (outcome === 'failed') expect([real.status, faults.map(String)]).toEqual([1, expect.anything()]);
      if (outcome !== 'same') return;
      // A replacement that touches no pool is not judged, and neither is a build in which every pool is deleted.
      const replaces = [base, component, overlay].some((one) => one?.replacements);
      if (real.status && (replaces || !resources.length)) return;
      expect(real.stderr.match(/^error.*/im)).toBeNull();
      const expected = [...parseDocuments(real.stdout, 'kustomize')].map(({ value }) => value);
      expect(sorted(resources.map(({ value }) => value))).toEqual(sorted(expected));
    });
    fc.assert(property, { seed: Number(process.env.KUSTOMIZE_SEED ?? 25), numRuns: RUNS });
    // A reader that called everything unread would pass the rest.
    expect(seen.same).toBeGreaterThan(RUNS / 4);
    expect(Math.min(seen.failed, seen.unread)).toBeGreaterThan(0);
  });
});
