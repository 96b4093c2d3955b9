import { toYaml } from '../../src/manifests';
import { chartNamed } from '../../src/sources/charts';
import {
  checkFiles,
  Content,
  deployment,
  fluxChart,
  helmRelease,
  imported,
  POOL,
  RUNNER,
  useFiles,
  withPod,
} from '../import/support';

const { write, check, run } = useFiles();
const poolOf = (contents: Content[], options = {}) => run(contents, options).one('AutoscalingRunnerSet');
const indented = (value: object, depth: number) => toYaml(value).replace(/^(?=.)/gm, ' '.repeat(depth));

const application = (helm: object, source = {}) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'linux', namespace: 'argocd' },
  spec: {
    destination: { namespace: 'ci' },
    source: { chart: 'gha-runner-scale-set', targetRevision: '0.14.1', helm, ...source },
  },
});

describe('a file as people save it', () => {
  const values = withPod(
    { containers: [{ ...RUNNER, resources: { limits: { cpu: 2 }, requests: { cpu: 2 } } }] },
    { maxRunners: 5 },
  );
  const clean = toYaml(values);
  const anchored = `x-size: &size\n  cpu: 2\nx-runner: &runner ${JSON.stringify(RUNNER)}\n${toYaml(POOL)}maxRunners: 5
template:\n  spec:\n    containers:\n    - <<: *runner\n      resources: {limits: *size, requests: *size}\n`;

  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR after a comment', `# top\n${clean}`.replaceAll('\n', '\r')],
    ['a BOM', `\ufeff${clean}`],
    ['comments', `# top\n${clean.replaceAll('\n', ' # why\n')}`],
    ['empty documents', `---\n---\n# nothing\n---\n${clean}---\n`],
    ['anchors', anchored],
    ['JSON', JSON.stringify(values, undefined, '\t')],
    ['the heading of helm get values', `USER-SUPPLIED VALUES:\n${clean}`],
    ['a parent chart', toYaml({ 'gha-runner-scale-set': { ...values, enabled: true }, other: { a: 1 } })],
  ])('with %s gives the same result', async (_, text) => {
    expect(await run([text]).source).toBe(await run([clean]).source);
    expect(check(text)).toEqual([]);
  });

  test('a repeated key is reported where it stands again', () => {
    expect(check(`# pool\n${toYaml(POOL)}maxRunners: 1\nmaxRunners: 2\n`)).toMatchObject([
      { line: 8, message: expect.stringMatching(/"maxRunners" stands twice/) },
    ]);
  });
});

describe('the chart', () => {
  test.each([
    [{ githubConfigUrl: POOL.githubConfigUrl, resources: {}, tolerations: [], affinity: {} }, 'RunnerScaleSet'],
    [{ flags: { logLevel: 'info' }, replicaCount: 2 }, 'ScaleSetController'],
    [{ syncPeriod: '2m', replicaCount: 2 }, 'LegacyController'],
    [{ extraEnv: [] }, 'GaroOperator'],
  ])('of %j is certain', async (values, construct) =>
    expect(await run([values]).source).toContain(`new ${construct}(`),
  );

  test('is asked for where the keys fit several', async () => {
    expect(run([{ replicaCount: 2 }]).errors).toMatchObject([{ fix: 'name the chart with --chart' }]);
    expect(run(['']).errors).toMatchObject([{ fix: 'name the chart with --chart' }]);
    expect(await run([{ replicaCount: 2 }], { chart: chartNamed('actions-runner-controller') }).source).toContain(
      'replicas: 2',
    );
  });

  test('need not be known for check to report what is wrong with each', () => {
    const findings = check({ replicaCount: 2, nodeSelecter: { a: 'b' } });
    expect(findings.map(({ severity, path }) => `${severity} ${path}`)).toEqual(['warning ', 'error nodeSelecter']);
  });
});

describe('layers', () => {
  test('merge mappings, replace lists and delete with null', () => {
    const base = withPod(
      { nodeSelector: { a: '1', b: '2' }, tolerations: [{ key: 'a' }] },
      { minRunners: 1, maxRunners: 2 },
    );
    const over = {
      maxRunners: null,
      template: { spec: { nodeSelector: { b: null, c: '3' }, tolerations: [{ key: 'b' }] } },
    };
    const { spec } = poolOf([base, over]);
    expect([spec.minRunners, spec.maxRunners]).toEqual([1, undefined]);
    expect(spec.template.spec).toEqual(
      expect.objectContaining({ nodeSelector: { a: '1', c: '3' }, tolerations: [{ key: 'b' }] }),
    );
  });

  test('put a finding in the file that gave the value', () => {
    const { errors } = run([{ ...POOL, maxRunner: 1 }, { minRunner: 1 }]);
    expect(errors.map(({ file, path }) => `${file.slice(-6)} ${path}`)).toEqual([
      '0.yaml maxRunner',
      '1.yaml minRunner',
    ]);
  });

  test('that are whole pools stay apart, unless one release is named, which gets a warning', () => {
    const files = ['a', 'b'].map((runnerScaleSetName) => ({ ...POOL, runnerScaleSetName }));
    expect(run(files).objects.filter(({ kind }) => kind === 'AutoscalingRunnerSet')).toHaveLength(2);
    const { findings } = run(files, { release: 'one' });
    expect(findings).toContainEqual(expect.objectContaining({ severity: 'warning', path: 'runnerScaleSetName' }));
  });
});

test('a folder gives a pool for each file at any depth, and its other files are passed over', async () => {
  const { folder } = write({
    'a/values.yaml': { ...POOL, runnerScaleSetName: 'a' },
    'b/values.yaml': { ...POOL, runnerScaleSetName: 'b' },
    'other/values.yaml': { replicaCount: 1, ingress: {} },
    'other/templates/service.yaml': '{{- if .Values.on }}\nkind: Service\n{{- end }}\n',
    'other/release.yaml': helmRelease({ ...fluxChart('cert-manager'), values: { installCRDs: true } }),
  });
  expect(checkFiles([folder], {})).toEqual({ files: 5, passedOver: 0, checked: 2, findings: [] });
  const source = await imported([folder]).source;
  expect(source.match(/new RunnerScaleSet|fromAttributes/g)).toEqual([
    'fromAttributes',
    'new RunnerScaleSet',
    'new RunnerScaleSet',
  ]);
});

describe('a Flux HelmRelease', () => {
  const chart = fluxChart('gha-runner-scale-set', '0.13.1');
  const configMap = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'base' },
    data: { 'values.yaml': toYaml({ ...POOL, maxRunners: 1, minRunners: 1 }) },
  };
  const valuesFrom = [{ kind: 'ConfigMap', name: 'base' }];

  test('names the release, the namespace and the version as Flux does', () => {
    expect(poolOf([helmRelease({ ...chart, values: POOL })]).metadata).toMatchObject({
      name: 'pool',
      namespace: 'ci',
      labels: { 'app.kubernetes.io/version': '0.13.1' },
    });
    expect(poolOf([helmRelease({ ...chart, values: POOL, targetNamespace: 'jobs' })]).metadata).toMatchObject({
      name: 'jobs-pool',
      namespace: 'jobs',
    });
  });

  test('finds its chart through an OCIRepository', async () => {
    const spec = {
      url: 'oci://ghcr.io/actions/actions-runner-controller-charts/gha-runner-scale-set-controller',
      ref: { tag: '0.13.1' },
    };
    const repository = {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'OCIRepository',
      metadata: { name: 'arc' },
      spec,
    };
    const source = await run([helmRelease({ chartRef: { kind: 'OCIRepository', name: 'arc' } }), repository]).source;
    expect(source).toMatch(/new ScaleSetController\(chart, 'pool-gha-rs-controller', \{\s+version: '0\.13\.1'/);
  });

  test('lays its values over those of a ConfigMap, or of a file beside it', () => {
    const release = helmRelease({ ...chart, valuesFrom, values: { maxRunners: 7 } });
    expect(poolOf([release, configMap]).spec).toMatchObject({ minRunners: 1, maxRunners: 7 });
    expect(poolOf([release, configMap.data['values.yaml']]).spec).toMatchObject({ minRunners: 1, maxRunners: 7 });
    expect(check(release).map(({ severity, path }) => `${severity} ${path}`)).toContain('warning spec.valuesFrom[0]');
  });

  test('takes credentials from a Secret that is not there, which the app reads from the environment', () => {
    const keys = ['github_app_id', 'github_app_installation_id', 'github_app_private_key'];
    const entries = keys.map((key) => ({
      kind: 'Secret',
      name: 'app',
      valuesKey: key,
      targetPath: `githubConfigSecret.${key}`,
    }));
    const release = helmRelease({ ...chart, valuesFrom: entries, values: { githubConfigUrl: POOL.githubConfigUrl } });
    expect(check(release)).toEqual([]);
    expect([...run([release]).program!.variables.values()]).toEqual(keys.map((key) => `POOL_${key.toUpperCase()}`));
    expect(() => run([release]).objects).toThrow(/set POOL_GITHUB_APP_ID and/);
  });

  test('has its post-renderers reported', () => {
    const { findings } = run([helmRelease({ ...chart, values: POOL, postRenderers: [{ kustomize: {} }] })]);
    expect(findings).toMatchObject([{ path: 'spec.postRenderers', message: 'is not carried over' }]);
  });
});

describe('an Argo CD Application', () => {
  test('lays parameters over values over files', () => {
    const parameters = [
      { name: 'maxRunners', value: '9' },
      { name: 'template.spec.nodeSelector.kubernetes\\.io/arch', value: 'arm64' },
      { name: 'scaleSetLabels[1]', value: '7', forceString: true },
    ];
    const { paths } = write({
      'app.yaml': application({
        valueFiles: ['$values/pools/linux.yaml'],
        values: toYaml({ minRunners: 2, maxRunners: 3 }),
        parameters,
      }),
      'pools/linux.yaml': { ...POOL, minRunners: 1, scaleSetLabels: ['a', 'b'] },
    });
    const { metadata, spec } = imported(paths).one('AutoscalingRunnerSet');
    expect(metadata).toMatchObject({ name: 'linux', namespace: 'ci' });
    expect(spec).toMatchObject({ minRunners: 2, maxRunners: 9, runnerScaleSetLabels: ['a', '7'] });
    expect(spec.template.spec.nodeSelector).toEqual({ 'kubernetes.io/arch': 'arm64' });
  });

  test('gives the line inside values that are written as text', () => {
    const head =
      'apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  sources:\n  - chart: gha-runner-scale-set\n    helm:\n      values: |\n';
    expect(check(head + indented({ maxRunner: 1, ...POOL }, 8))).toMatchObject([
      { line: 9, path: 'spec.sources[0].helm.values.maxRunner' },
    ]);
    expect(check(`${head}        a: 1\n        b: [\n`)).toMatchObject([
      { line: 10, message: expect.stringMatching(/not valid YAML/) },
    ]);
  });

  test("needs the controller's account, since it cannot look it up", () => {
    const valuesObject = { ...POOL, controllerServiceAccount: undefined };
    expect(check(application({ valuesObject }))).toMatchObject([
      { severity: 'error', path: 'spec.source.helm.valuesObject.controllerServiceAccount' },
    ]);
  });
});

describe('an unresolved marker is named as such', () => {
  const MARKER = expect.stringMatching(/unresolved template or substitution marker/);
  const base = toYaml({ githubConfigSecret: 'app', controllerServiceAccount: POOL.controllerServiceAccount });

  test.each([
    'githubConfigUrl: https://github.com/${ORG}',
    'githubConfigUrl: "{{ .Values.url }}"',
    'githubConfigUrl: {{ .Values.url }}',
    'githubConfigUrl: https://github.com/<your-org>',
    '{{- if .Values.url }}\ngithubConfigUrl: a\n{{- end }}',
    '%{ if url }\ngithubConfigUrl: a\n%{ endif }',
    `maxRunners: \${MAX:=5}\ngithubConfigUrl: ${POOL.githubConfigUrl}`,
  ])('in %j', (text) => {
    expect(check(`${base}${text}\n`)).toMatchObject([{ severity: 'error', line: 5, message: MARKER }]);
    expect(run([`${base}${text}\n`]).errors).toMatchObject([{ line: 5, message: MARKER }]);
  });

  test('in a pool, and where only a construct looks', () => {
    expect(check(deployment({ organization: '${ORG}' }))).toMatchObject([{ severity: 'error', message: MARKER }]);
    const ingress = { enabled: true, hosts: [{ host: 'ci.${DOMAIN}', paths: [{ path: '/', pathType: 'Prefix' }] }] };
    expect(run([{ githubWebhookServer: { enabled: true, ingress } }]).errors).toMatchObject([
      { path: 'githubWebhookServer.ingress.hosts[0].host', message: MARKER },
    ]);
  });

  test('but is no error for check where Flux will replace it', () => {
    const release = helmRelease({ ...fluxChart('gha-runner-scale-set'), values: { ...POOL, maxRunners: '${MAX}' } });
    expect(check(release)).toMatchObject([{ severity: 'warning', message: MARKER }]);
    expect(run([release]).errors).toMatchObject([{ message: MARKER }]);
  });
});
