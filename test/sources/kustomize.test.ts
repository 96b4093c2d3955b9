import { spawnSync } from 'node:child_process';
import { configMap, fluxKustomization, fluxPool, object, REGISTRY, SCALE_SET, useRepositories } from './support';
import { toYaml } from '../../src/manifests';
import { deployment, POOL } from '../import/support';
import { CLI } from '../support/cli';

const repository = useRepositories();
const base = (pool: object = fluxPool({ maxRunners: 2, runnerGroup: 'a' })) => ({
  'base/release.yaml': pool,
  'base/kustomization.yaml': { namespace: 'base', resources: ['release.yaml'] },
});
const overlay = (settings: object, files = {}) =>
  repository({ ...base(), 'prod/kustomization.yaml': { resources: ['../base'], ...settings }, ...files });
const patch = (values: object) => object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'pool', { spec: { values } });
const target = { kind: 'HelmRelease' };

describe('a kustomization', () => {
  test('gives its namespace and prefix, the outermost last, from the root or from the overlay alone', () => {
    const { releases, check } = overlay({ namespace: 'ci', namePrefix: 'prod-' });
    for (const paths of [[], ['prod'], ['prod/kustomization.yaml']]) {
      expect(releases(...paths)).toMatchObject([{ name: 'prod-pool', namespace: 'ci' }]);
    }
    expect(releases('base')).toMatchObject([{ name: 'pool', namespace: 'base' }]);
    expect(check()).toEqual([]);
  });

  test.each([
    ['a file', { patches: [{ path: 'more.yaml' }] }],
    ['the older field', { patchesStrategicMerge: ['more.yaml'] }],
    ['a component', { components: ['../large'] }],
    ['text', { patches: [{ target: { name: 'po.*' }, patch: toYaml(patch({ maxRunners: 9, runnerGroup: null })) }] }],
    [
      'JSON operations',
      {
        patches: [
          {
            target,
            patch: toYaml([
              { op: 'replace', path: '/spec/values/maxRunners', value: 9 },
              { op: 'remove', path: '/spec/values/runnerGroup' },
            ]),
          },
        ],
      },
    ],
  ])('applies a patch from %s', (_, settings) => {
    const more = patch({ maxRunners: 9, runnerGroup: null });
    const files =
      'components' in settings
        ? {
            'large/kustomization.yaml': { kind: 'Component', patches: [{ path: 'more.yaml' }] },
            'large/more.yaml': more,
          }
        : JSON.stringify(settings).includes('more.yaml') && { 'prod/more.yaml': more };
    const { releases, check } = overlay(settings, files || {});
    expect(releases().map(({ values }) => values)).toEqual([{ ...POOL, maxRunners: 9 }]);
    expect(check()).toEqual([]);
  });

  test('puts a finding in the patch that made it, and passes over that patch when it is named alone', () => {
    const { check } = overlay({ patches: [{ path: 'more.yaml' }] }, { 'prod/more.yaml': patch({ maxRunner: 9 }) });
    expect(check()).toEqual(['error unknown-field prod/more.yaml:7']);
    expect(check('prod/more.yaml')).toEqual([]);
  });

  test('leaves out what a patch deletes, and alone what it does not select', () => {
    const deletion = toYaml({ ...patch({}), $patch: 'delete' });
    expect(overlay({ patches: [{ patch: deletion }] }).releases()).toEqual([]);
    for (const other of [{ name: 'other' }, { kind: 'Deployment' }, { labelSelector: 'size in (large)' }]) {
      expect(overlay({ patches: [{ target: other, patch: deletion }] }).releases()).toHaveLength(1);
    }
  });

  test.each([
    [{ transformers: ['plugin.yaml'] }],
    [{ patches: [{ target, patch: toYaml([{ op: 'move', from: '/spec/a', path: '/spec/b' }]) }] }],
    [{ patches: [{ target, patch: toYaml(patch({})), options: { allowNameChange: true } }] }],
    [{ components: ['https://example.com/acme/parts//large'] }],
    [{ nameprefix: 'prod-' }],
    [{ replacements: [{ source: { kind: 'Secret' }, targets: [{ select: target, fieldPaths: ['spec.x'] }] }] }],
  ])('reports %j as unread, with the command that renders it, and import refuses', (settings) => {
    const made = overlay(settings);
    expect(made.check()).toEqual([expect.stringMatching(/^warning not-read prod\/kustomization.yaml/)]);
    expect(made.findings()[0].fix).toContain(`kustomize build --enable-helm ${made.folder}/prod`);
    expect(made.import().program).toBeUndefined();
  });

  test.each([
    [{ patches: [{ target, path: 'missing.yaml' }] }],
    [{ patches: [{ target, patch: 'a:\n\tb: 1' }] }],
    [{ patches: [{ patch: toYaml({ ...patch({}), metadata: { name: 'other' } }) }] }],
    [{ resources: ['../base', 'missing.yaml'] }],
    [{ resources: ['../base', '.'] }],
  ])('that kustomize fails on is an error: %j', (settings) => {
    expect(overlay(settings).check()).toEqual([expect.stringMatching(/^error unreadable prod\/kustomization.yaml/)]);
    expect(overlay(settings).import().program).toBeUndefined();
  });

  test('may lack what Git ignores, patch what shows no sign of runners, and be broken where it leads to none', () => {
    const web = object('apps/v1', 'Deployment', 'web');
    const made = overlay(
      { resources: ['../base', 'local.yaml', 'web.yaml'], patches: [{ patch: toYaml(web) }] },
      { '.gitignore': 'local.yaml', 'prod/web.yaml': web, 'shop/kustomization.yaml': { resources: ['missing.yaml'] } },
    );
    expect(made.check()).toEqual([]);
  });

  test('with a remote base that may hold runners is unread', () => {
    const remote = (address: string) => overlay({ resources: ['../base', address] });
    const made = remote('https://example.com/acme/fleet//runners?ref=v1');
    expect(made.check()).toEqual([expect.stringMatching(/^warning not-read prod/)]);
    expect(made.import().program).toBeUndefined();
    expect(remote('https://example.com/cert-manager.yaml').check()).toEqual([]);
  });

  test('patches and renames the ConfigMap that holds values, though nothing in it speaks of runners', () => {
    const values = (runnerGroup: string) => configMap('values', { 'values.yaml': toYaml({ runnerGroup }) });
    const { releases } = overlay(
      { namePrefix: 'prod-', patches: [{ patch: toYaml(values('b')) }] },
      {
        'base/release.yaml': fluxPool({}, { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] }),
        'base/values.yaml': values('a'),
        'base/kustomization.yaml': { resources: ['release.yaml', 'values.yaml'] },
      },
    );
    expect(releases()).toMatchObject([{ values: { runnerGroup: 'b' } }]);
  });

  test('gives a release the values that it generates, with those of an overlay in their place', () => {
    const generator = (behavior?: string) => [{ name: 'values', behavior, files: ['values.yaml=own.yaml'] }];
    const { releases, check } = repository({
      'base/release.yaml': fluxPool({}, { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] }),
      'base/own.yaml': { maxRunners: 1 },
      'base/kustomization.yaml': { resources: ['release.yaml'], configMapGenerator: generator() },
      'prod/own.yaml': { minRunners: 4 },
      'prod/kustomization.yaml': { resources: ['../base'], configMapGenerator: generator('replace') },
    });
    expect(releases().map(({ values }) => values)).toEqual([{ ...POOL, minRunners: 4 }]);
    expect(check()).toEqual([]);
  });

  test('gives a pool once for each overlay, and they do not clash', () => {
    const { read, check } = repository({
      ...base(deployment()),
      'east/kustomization.yaml': { namespace: 'east', resources: ['../base'] },
      'west/kustomization.yaml': { namespace: 'west', resources: ['../base'] },
    });
    expect(read().objects.map(({ value }) => value.metadata.namespace)).toEqual(['east', 'west']);
    expect(check()).toEqual([]);
  });

  test('does not leave the Git repository', () => {
    expect(overlay({}, { 'prod/.git/HEAD': '' }).releases('prod')).toEqual([]);
  });

  const capped = ({ folder }) =>
    spawnSync(
      'sh',
      ['-c', 'ulimit -t 10; exec "$@"', 'sh', process.execPath, '--max-old-space-size=256', CLI, 'check', folder],
      {
        encoding: 'utf8',
      },
    );

  test.each(['resources', 'components'])('that multiplies its %s is refused, under a cap on time and memory', (key) => {
    const levels = Array.from({ length: 30 }, (_, at) => [
      `${at + 10}/kustomization.yaml`,
      at ? { [key]: [`../${at + 9}`, `../${at + 9}`] } : { resources: ['../release.yaml'] },
    ]);
    const { status, stdout } = capped(repository({ ...Object.fromEntries(levels), 'release.yaml': fluxPool() }));
    expect([status, stdout]).toEqual([1, expect.stringContaining('which is the limit')]);
  });

  test('that is a diamond under new names is refused once, and its inner levels are not checked instead', () => {
    const levels = Array.from({ length: 30 }, (_, at) => [
      ...['a', 'b'].map((side) => [
        `${side}${at + 1}/kustomization.yaml`,
        { namePrefix: side, resources: [`../${at}`] },
      ]),
      [`${at + 1}/kustomization.yaml`, { resources: [`../a${at + 1}`, `../b${at + 1}`] }],
    ]);
    const start = { '0/kustomization.yaml': { resources: ['release.yaml'] }, '0/release.yaml': fluxPool() };
    const { status, stdout } = capped(repository({ ...Object.fromEntries(levels.flat()), ...start }));
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^.*which is the limit.*\n$/)]);
  });

  test('with a pattern that would backtrack for ever is read, under the same cap', () => {
    const settings = { patches: [{ target: { name: '([a-z]+-?)*-gpu' }, patch: toYaml(patch({ maxRunner: 1 })) }] };
    expect(capped(overlay(settings, base(fluxPool({}, {}, 'a'.repeat(44))))).status).toBe(0);
  });
});

describe('helmCharts', () => {
  const rendered = (chart: object, settings = {}) =>
    repository({
      'values.yaml': { ...POOL, maxRunners: 1, minRunners: 1 },
      'extra.yaml': { runnerGroup: 'extra' },
      'kustomization.yaml': {
        namespace: 'ci',
        helmCharts: [
          { name: 'nginx', valuesInline: 7 },
          {
            name: SCALE_SET,
            repo: REGISTRY,
            version: '0.13.1',
            releaseName: 'linux',
            valuesFile: 'values.yaml',
            ...chart,
          },
        ],
        ...settings,
      },
    });

  test.each([
    [undefined, { ...POOL, maxRunners: 5, minRunners: 1 }],
    ['merge', { ...POOL, maxRunners: 1, minRunners: 1 }],
  ])('with valuesMerge %s', (valuesMerge, values) => {
    const chart = { valuesMerge, valuesInline: { maxRunners: 5 }, additionalValuesFiles: ['extra.yaml'] };
    expect(rendered(chart).releases()).toEqual([
      {
        chart: SCALE_SET,
        name: 'linux',
        namespace: 'ci',
        version: '0.13.1',
        values: { ...values, runnerGroup: 'extra' },
      },
    ]);
  });

  test('get a warning for a patch that may touch what they render', () => {
    const patched = (kind: string) => rendered({}, { patches: [{ target: { kind }, patch: '[]' }] }).check();
    expect(patched('AutoscalingRunnerSet')).toEqual([expect.stringMatching(/^warning not-read kustomization/)]);
    expect(patched('Ingress')).toEqual([]);
  });
});

describe("Flux's Kustomization", () => {
  const cluster = (values: object, postBuild: object, files = {}) =>
    repository({
      'apps/release.yaml': fluxPool(values),
      'clusters/prod/apps.yaml': fluxKustomization('apps', './apps', { targetNamespace: 'ci', postBuild }),
      ...files,
    });
  const from = (kind: string) => ({ substitute: { A: 'a' }, substituteFrom: [{ kind, name: 'settings' }] });

  test('substitutes inline variables over those of the nearest ConfigMap, with the types of YAML', () => {
    const values = { maxRunners: '${MAX}', minRunners: '${MIN:=1}', runnerGroup: '${A}-$${A}' };
    const { releases } = cluster(values, from('ConfigMap'), {
      'clusters/prod/settings.yaml': configMap('settings', { MAX: '7', A: 'b' }),
      'clusters/test/settings.yaml': configMap('settings', { MAX: '2' }),
    });
    const expected = [{ namespace: 'ci', values: { maxRunners: 7, minRunners: 1, runnerGroup: 'a-${A}' } }];
    expect(releases()).toMatchObject(expected);
    expect(releases('clusters/prod')).toMatchObject(expected);
  });

  test('takes no default for a variable that a Secret may hold, and import then leaves the pool out', () => {
    const found = cluster({ maxRunners: '${MAX:=3}' }, from('Secret'));
    expect(found.check()).toEqual([expect.stringMatching(/^warning unresolved-marker apps\/release.yaml/)]);
    expect(found.import().program).toBeUndefined();
  });

  test('passes variables and a namespace down through patches and replacements', () => {
    const inherited = toYaml(fluxKustomization('any', './apps', { postBuild: { substitute: { NAME: '${NAME}' } } }));
    const replacement = {
      source: { kind: 'Namespace' },
      targets: [{ select: { kind: 'Kustomization' }, fieldPaths: ['spec.targetNamespace'], options: { create: true } }],
    };
    const { releases, check } = repository({
      'apps/release.yaml': fluxPool({}, {}, 'pool-${NAME}'),
      'flux/apps.yaml': [fluxKustomization('apps', './apps'), object('v1', 'Namespace', '_')],
      'flux/kustomization.yaml': { namespace: 'ci', resources: ['apps.yaml'], replacements: [replacement] },
      'start/flux.yaml': [
        fluxKustomization('flux-system', './start'),
        fluxKustomization('all', './flux', {
          postBuild: { substitute: { NAME: 'prod' } },
          patches: [{ target: { kind: 'Kustomization' }, patch: inherited }],
        }),
      ],
    });
    expect(releases()).toMatchObject([{ name: 'pool-prod', namespace: 'ci' }]);
    expect(check()).toEqual([]);
  });

  test("of another repository is not led to this one's folders", () => {
    const other = { sourceRef: { name: 'podinfo' }, targetNamespace: 'podinfo' };
    const files = { 'clusters/prod/other.yaml': fluxKustomization('podinfo', './', other) };
    expect(cluster({}, {}, files).releases()).toMatchObject([{ namespace: 'ci' }]);
  });
});
