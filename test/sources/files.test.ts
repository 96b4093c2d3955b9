import { symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import {
  application,
  fluxKustomization,
  fluxPool,
  object,
  poolNames,
  REGISTRY,
  SCALE_SET,
  useRepositories,
} from './support';
import { toYaml } from '../../src/manifests';
import { markerIn } from '../../src/sources/markers';
import { autoscaler, deployment, fluxChart, POOL } from '../import/support';

const repository = useRepositories();

describe('unrelated files', () => {
  const unrelated = {
    'broken.yaml': 'a: [',
    'binary.yaml': '',
    'huge.json': '',
    'compose.yaml': { services: { web: {} }, volumes: {} },
    'list.json': '[1]',
    'playbook.yaml': '- name: {{ item }}\n',
    'README.md': `Run\n\n    helm install arc ${REGISTRY}/${SCALE_SET}\n\ngithubConfigUrl: is needed\n`,
    'renovate.json': `// ${REGISTRY}/${SCALE_SET}\n{"a": "${REGISTRY}/${SCALE_SET}"}`,
    'web/Chart.yaml': { apiVersion: 'v2', name: 'web' },
    'web/values.yaml': { replicaCount: 1, image: { repository: 'nginx' } },
    'web/templates/role.yaml': '{{- if .Values.runner }}\nname: actions-runner\n{{- end }}\n',
    'auth/values.yaml': { authSecret: 'login', ingress: {} },
  };
  const mixed = () => {
    const made = repository({ 'pool.yaml': { ...POOL, runnerScaleSetName: 'linux' }, ...unrelated });
    writeFileSync(join(made.folder, 'binary.yaml'), Buffer.from([0xff, 0, 0xd8, 10]));
    truncateSync(join(made.folder, 'huge.json'), 6e6);
    symlinkSync('nowhere', join(made.folder, 'link.yaml'));
    return made;
  };

  test('are passed over in a folder, and when they are named, with one note in all', () => {
    const made = mixed();
    const named = ['pool.yaml', ...Object.keys(unrelated)];
    expect([made.check(), made.check(...named)]).toEqual([[], []]);
    expect(made.read(...named).passedOver).toHaveLength(Object.keys(unrelated).length);
    const result = made.import(...named);
    expect(poolNames(result)).toEqual(['linux']);
    expect(result.findings.filter(({ file }) => !file.endsWith('pool.yaml'))).toHaveLength(1);
  });

  test('do not include a broken layer, a file that is missing, or a pool in UTF-16', () => {
    const made = repository({ 'pool.yaml': POOL, 'more.yaml': 'nodeSelector: [' });
    expect(made.check('pool.yaml', 'more.yaml', 'gone.yaml')).toEqual([
      'error unreadable more.yaml:1',
      'error unreadable gone.yaml:0',
    ]);
    writeFileSync(join(made.folder, 'pool.yaml'), `\ufeff${toYaml(POOL)}`, 'utf16le');
    expect(made.findings()).toMatchObject([{ message: expect.stringMatching(/not UTF-8/) }]);
  });

  test.each([
    ['prod/kustomization.yaml', 'resources:\n- ../base\nnamespace: [', 'error'],
    ['flux.yaml', 'kind: Kustomization\nspec:\n  path: ./base\n  targetNamespace: [', 'error'],
    ['.github/workflows/ci.yml', 'jobs:\n\tbuild:\n\t\truns-on: linux', 'error'],
    ['helmfile.yaml', 'releases:\n- chart: ./base\n  name: [', 'error'],
    ['chart/Chart.yaml', `dependencies:\n- name: ${SCALE_SET}\n  alias: [`, 'error'],
  ])('do not include a broken %s that leads to runners', (name, text, severity) => {
    const files = {
      'base/pool.yaml': fluxPool(),
      'web/a.yaml': 'a: 1',
      'shop/kustomization.yaml': 'resources:\n- ../web\n[',
    };
    expect(repository({ ...files, [name]: text }).check()).toEqual([
      expect.stringContaining(`${severity} unreadable ${name}`),
    ]);
  });

  test('do not hide a pool at the end of a large file', () => {
    const padding = `# ${'x'.repeat(100)}\n`.repeat(20_000);
    expect(repository({ 'all.yaml': padding + toYaml(POOL) }).releases()).toHaveLength(1);
  });
});

test.each([
  ['main.tf', `resource "helm_release" "ci" {\n  chart = "${SCALE_SET}"\n}\n`, 2, 'terraform console'],
  ['pool.tf', 'manifest = {\n  apiVersion = "actions.summerwind.dev/v1alpha1"\n}\n', 2, 'terraform console'],
  ['values.yaml.gotmpl', 'githubConfigUrl: {{ .Values.url }}\n', 1, 'helmfile template'],
  ['helmfile.yaml', `releases:\n{{ range .pools }}\n- chart: arc/${SCALE_SET}\n{{ end }}\n`, 3, 'helmfile template'],
  ['values.yaml', 'githubConfigUrl: a\n{% if large %}\nmaxRunners: 9\n{% endif %}\n', 2, 'helm get values'],
  ['values.yaml', 'githubConfigUrl: a\n<% if large %>\nmaxRunners: 9\n<% end %>\n', 2, 'helm get values'],
  ['ytt.yaml', '#@ load("@ytt:data", "data")\ngithubConfigUrl: #@ data.values.url\nmaxRunners: 1\n', 2, 'ytt'],
  ['install.sh', `#!/bin/sh\nhelm upgrade ci \\\n  "$CHARTS/${SCALE_SET}"\n`, 3, 'helm get values'],
  ['index.ts', `new Release('ci', { chart: '${REGISTRY}/${SCALE_SET}' });\n`, 1, 'helm get values'],
  ['pool.jsonnet', "{ githubConfigUrl: 'a' }\n", 1, 'jsonnet'],
  ['k3s.yaml', toYaml(object('helm.cattle.io/v1', 'HelmChart', 'ci', { spec: { chart: SCALE_SET } })), 6, 'helm get'],
])('%s (%#) gets one warning that says how to render it', (name, text, line, command) => {
  expect(repository({ [name]: text }).findings()).toMatchObject([
    { severity: 'warning', code: 'not-read', line, fix: expect.stringContaining(command) },
  ]);
});

test.each([
  ...['${ name }', '${var.pools["a"]}', '${~ name }', '{{name}}', '{{- .Values.a -}}', '{% if a %}', '<%= name %>'],
  ...['%{ if a }', '((name))', '[[ .name ]]', '$(NAME)', '$NAME', '@NAME@', '%NAME%', '#{NAME}#', '<< name >>'],
])('%s is a marker', (text) => {
  expect(markerIn(text)).toBeDefined();
  const { findings } = repository({ 'a.yaml': { ...POOL, githubConfigUrl: text } });
  expect(findings('a.yaml')).toMatchObject([{ severity: 'error', code: 'unresolved-marker' }]);
  expect(findings().map(({ severity }) => severity)).toEqual(['warning']);
});

describe('import of a folder', () => {
  test('names pools after their files or folders, with as much as tells them apart', () => {
    const files = ['small.yaml', 'values-Large.yml', 'gpu/values.yaml', 'a/x64/values.yaml', 'b/x64/values.yaml'];
    const made = repository(Object.fromEntries(files.map((file) => [file, POOL])));
    expect(poolNames(made.import()).sort()).toEqual(['a-x64', 'b-x64', 'gpu', 'large', 'small']);
    expect(poolNames(made.import('small.yaml'))).toEqual(['arc-runner-set']);
  });

  test('leaves out templates and fragments with a warning each, and takes the rest', () => {
    const made = repository({
      'linux.yaml': { ...POOL, remark: 'the chart ignores this' },
      'fragment.yaml': { maxRunners: 3 },
      'template.yaml': { ...POOL, runnerGroup: '${ group }' },
      'legacy.yaml': [deployment({ image: '${IMAGE}' }), autoscaler()],
    });
    const result = made.import();
    expect(poolNames(result)).toEqual(['linux']);
    const left = result.findings.filter(({ consequence }) => consequence === 'it is not imported');
    expect(left.map(({ file }) => file.split('/').at(-1))).toEqual(['fragment.yaml', 'legacy.yaml', 'template.yaml']);
    expect(made.import('linux.yaml').findings).toContainEqual(
      expect.objectContaining({ path: 'remark', severity: 'note' }),
    );
  });

  test("gives a pool with the wrong account that of the controller, and takes a template's empty fields lightly", () => {
    const made = repository({
      'arc.yaml': fluxPool({}, { ...fluxChart(`${SCALE_SET}-controller`, '0.14.2'), values: {} }, 'other'),
      'linux.yaml': POOL,
      'legacy.yaml': deployment({ organization: '${ORG}', repository: '${REPO}' }),
    });
    expect(made.check().filter((line) => line.startsWith('error'))).toEqual([
      expect.stringMatching(/controller-account linux/),
    ]);
    const bindings = made.import().objects.filter(({ metadata }) => metadata.name.startsWith('linux'));
    expect(bindings.find(({ kind }) => kind === 'RoleBinding').subjects[0].name).toBe('other-gha-rs-controller');
  });

  const controller = { flags: { updateStrategy: 'immediate' } };
  const inCluster = (name: string) =>
    application(name, { chart: SCALE_SET, helm: { valuesObject: POOL } }, { name, namespace: 'ci' });
  test.each([
    ['two controllers', { 'east/arc/values.yaml': controller, 'west/values.yaml': controller, 'west/a.yaml': POOL }],
    ['two destinations', { 'east/app.yaml': inCluster('east'), 'west/app.yaml': inCluster('west') }],
    [
      'one pool deployed twice',
      {
        'apps/pool.yaml': fluxPool(),
        'east/apps.yaml': fluxKustomization('apps', './apps'),
        'west/apps.yaml': fluxKustomization('apps', './apps'),
      },
    ],
  ])('with %s says which folders to import, and each of those imports', (_, files) => {
    const made = repository(files);
    const folders = ['east', 'west'].map((name) => join(made.folder, name)).join(', ');
    expect(made.import().errors).toMatchObject([{ code: 'several-clusters', fix: expect.stringContaining(folders) }]);
    expect([made.import('east').errors, made.import('west').errors]).toEqual([[], []]);
  });
});

test('no value in the wrong place in a deployer makes the reader throw', () => {
  const files = {
    'app/kustomization.yaml': {
      resources: ['release.yaml'],
      components: ['../app'],
      patches: [
        { target: { kind: 'HelmRelease' }, patch: '[{op: add, path: /spec/a, value: 1}]' },
        { path: 'release.yaml' },
      ],
      replacements: [
        { source: { kind: 'HelmRelease' }, targets: [{ select: { name: 'pool' }, fieldPaths: ['spec.b'] }] },
      ],
      configMapGenerator: [{ name: 'a', files: ['a=release.yaml'], literals: ['b=1'], envs: ['a.env'] }],
      helmCharts: [{ name: SCALE_SET, valuesFile: 'a', valuesInline: POOL }],
      images: [{ name: 'a' }],
    },
    'app/release.yaml': fluxPool(
      { a: '${A}' },
      { valuesFrom: [{ kind: 'ConfigMap', name: 'a', valuesKey: 'b', targetPath: 'c' }] },
    ),
    'flux.yaml': fluxKustomization('a', './app', {
      postBuild: { substitute: { A: 'a' }, substituteFrom: [{ kind: 'ConfigMap', name: 'a' }] },
    }),
    'argo.yaml': application('a', {
      path: 'chart',
      helm: { valueFiles: ['a'], parameters: [{ name: 'a.b', value: '1' }] },
    }),
    'set.yaml': object('argoproj.io/v1alpha1', 'ApplicationSet', 'a', {
      spec: {
        generators: [{ list: { elements: [{ a: 'b' }] } }],
        template: application('{{a}}', { path: 'app', directory: {} }),
      },
    }),
    'chart/Chart.yaml': {
      name: 'a',
      dependencies: [{ name: SCALE_SET, alias: 'a', condition: 'a.on', tags: ['t'], version: '1' }],
    },
    'chart/values.yaml': { a: POOL, tags: { t: true } },
    'helmfile.yaml': {
      releases: [
        { name: 'a', chart: './chart', inherit: [{ template: 'a' }], values: ['a'], set: [{ name: 'a', values: [1] }] },
      ],
    },
  };
  const pathsIn = (value: any): string[][] =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key] ?? 0).map((rest) => [key, ...rest])])
      : [];
  const places = fc.constantFrom(...pathsIn(files).filter((path) => path.length > 1));
  const strays = fc.constantFrom<unknown>(null, 7, true, '', '(', '..', [], [null], {}, { a: null });
  fc.assert(
    fc.property(places, strays, (path, stray) => {
      const changed = structuredClone(files);
      path.slice(0, -1).reduce((parent: any, key) => parent[key], changed)[path.at(-1)!] = stray;
      expect(() => repository(changed).read()).not.toThrow();
    }),
    { seed: 1, numRuns: 100 },
  );
});

describe('what Git ignores', () => {
  const files = {
    '.gitignore': 'dist/\n*.dec.yaml\n',
    'flux.yaml': fluxKustomization('apps', './apps'),
    'apps/linux.yaml': fluxPool({}, {}, 'linux'),
    'apps/linux.dec.yaml': fluxPool({}, {}, 'decrypted'),
    'dist/flux.yaml': fluxKustomization('built', './dist/apps', { targetNamespace: 'built' }),
    'dist/apps/pool.yaml': fluxPool({}, {}, 'built'),
  };

  test('is passed over, also in a folder that Flux deploys', () => {
    expect(repository(files).releases()).toMatchObject([{ name: 'linux' }]);
  });

  test('is read when it is named, or listed by a kustomization', () => {
    expect(repository(files).releases('dist')).toMatchObject([{ name: 'built', namespace: 'built' }]);
    expect(repository(files).releases('apps/linux.dec.yaml')).toMatchObject([{ name: 'decrypted' }]);
    const listing = { 'apps/kustomization.yaml': { resources: ['linux.dec.yaml'] }, 'apps/linux.yaml': {} };
    expect(repository({ ...files, ...listing }).releases()).toMatchObject([{ name: 'decrypted' }]);
  });
});
