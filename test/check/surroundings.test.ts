import { checkFiles, Content, deployment, fluxChart, helmRelease, POOL, RUNNER, useFiles } from '../import/support';

const { check, write } = useFiles();
const brief = (...contents: Content[]) =>
  check(...contents).map(({ severity, code, path }) => `${severity} ${code} ${path}`);

const CONTROLLER = 'gha-runner-scale-set-controller';
const pool = (values = {}, name = 'pool') =>
  helmRelease({ ...fluxChart('gha-runner-scale-set'), values: { ...POOL, ...values } }, name);
const controller = (releaseName, values = {}, targetNamespace = 'arc-systems') =>
  helmRelease({ ...fluxChart(CONTROLLER), releaseName, targetNamespace, values }, releaseName);
const application = (source, syncPolicy?) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'arc' },
  spec: { source, destination: { namespace: 'ci' }, syncPolicy },
});

describe("an Application and the chart's CRDs", () => {
  const REFUSED = ['error argo-crds spec.syncPolicy.syncOptions'];
  test.each<[object, string[] | undefined, string[]]>([
    [{ chart: CONTROLLER }, undefined, REFUSED],
    [{ chart: CONTROLLER }, ['ServerSideApply=false', 'CreateNamespace=true'], REFUSED],
    [{ chart: 'actions-runner-controller', targetRevision: '0.23.7' }, [], REFUSED],
    [{ repoURL: `oci://registry.example/${CONTROLLER}`, path: '.' }, [], REFUSED],
    [{ chart: CONTROLLER }, ['ServerSideApply=true'], []],
    [{ chart: CONTROLLER }, ['Replace=true'], []],
    [{ chart: CONTROLLER, helm: { skipCrds: true } }, [], []],
    [{ chart: CONTROLLER, targetRevision: '0.4.0' }, [], []],
    [{ chart: 'gha-runner-scale-set', helm: { valuesObject: POOL } }, [], []],
  ])('%j with %j', (source, syncOptions, expected) =>
    expect(brief(application(source, { syncOptions }))).toEqual(expected),
  );
});

describe("a Namespace's Pod Security level", () => {
  const labelsOf = (level, mode = 'enforce') => ({ [`pod-security.kubernetes.io/${mode}`]: level });
  const namespace = (level, name = 'ci', mode?) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name, labels: labelsOf(level, mode) },
  });
  const DIND = { containerMode: { type: 'dind' } };
  const HARD = {
    ...{ runAsNonRoot: true, runAsUser: 1001, allowPrivilegeEscalation: false },
    ...{ capabilities: { drop: ['ALL'] }, seccompProfile: { type: 'RuntimeDefault' } },
  };
  const runner = (securityContext) => ({ template: { spec: { containers: [{ ...RUNNER, securityContext }] } } });

  test.each<[string, Content[], string | undefined]>([
    ['dind in baseline', [namespace('baseline'), pool(DIND)], 'spec.values.containerMode.type'],
    ['dind in privileged', [namespace('privileged'), pool(DIND)], undefined],
    ['dind where baseline only warns', [namespace('baseline', 'ci', 'warn'), pool(DIND)], undefined],
    ['dind in another namespace', [namespace('baseline', 'shop'), pool(DIND)], undefined],
    ['a plain runner in baseline', [namespace('baseline'), pool()], undefined],
    [
      'a plain runner in restricted',
      [namespace('restricted'), pool(runner({}))],
      'spec.values.template.spec.containers[runner].securityContext.runAsNonRoot',
    ],
    ['a hardened runner in restricted', [namespace('restricted'), pool(runner(HARD))], undefined],
    [
      'a plain listener',
      [namespace('restricted', 'arc-systems'), pool()],
      'spec.values.listenerTemplate.spec.containers[listener].securityContext.runAsNonRoot',
    ],
    [
      'a plain controller',
      [namespace('restricted', 'arc-systems'), controller('arc')],
      'spec.values.securityContext.runAsNonRoot',
    ],
    [
      'a hardened controller',
      [namespace('restricted', 'arc-systems'), controller('arc', { securityContext: HARD })],
      undefined,
    ],
    [
      "a legacy pool's sidecar",
      [namespace('baseline'), deployment()],
      'spec.template.spec.containers[docker].securityContext.privileged',
    ],
    ['a legacy pool without Docker', [namespace('baseline'), deployment({ dockerEnabled: false })], undefined],
    [
      "an Application's own namespace",
      [
        application(
          { chart: 'gha-runner-scale-set', helm: { valuesObject: { ...POOL, ...DIND } } },
          { managedNamespaceMetadata: { labels: labelsOf('baseline') } },
        ),
      ],
      'spec.source.helm.valuesObject.containerMode.type',
    ],
  ])('%s', (_, contents, path) => expect(brief(...contents)).toEqual(path ? [`error pod-security ${path}`] : []));

  test("each cluster's pool is held to the Namespace beside it", () => {
    const { folder } = write({
      'east/namespace.yaml': namespace('baseline'),
      'east/apps/pool.yaml': pool(DIND, 'east'),
      'west/namespace.yaml': namespace('privileged'),
      'west/apps/pool.yaml': pool(DIND, 'west'),
    });
    expect(checkFiles([folder], {}).findings.map(({ file }) => file.slice(folder.length))).toEqual([
      '/east/apps/pool.yaml',
    ]);
  });
});

describe("the controller's account", () => {
  const deployed = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'arc', namespace: 'arc-systems', labels: { 'app.kubernetes.io/part-of': 'gha-rs-controller' } },
    spec: { template: { spec: { serviceAccountName: 'arc-gha-rs-controller' } } },
  };
  const rendered = (name) => [
    {
      apiVersion: 'actions.github.com/v1alpha1',
      kind: 'AutoscalingRunnerSet',
      metadata: {
        ...{ name: 'linux', namespace: 'ci', labels: { 'app.kubernetes.io/version': '0.14.2' } },
        annotations: { 'actions.github.com/cleanup-manager-role-binding': 'manager' },
      },
      spec: {
        githubConfigUrl: POOL.githubConfigUrl,
        githubConfigSecret: 'a',
        template: { spec: { containers: [RUNNER] } },
      },
    },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      metadata: { name: 'manager', namespace: 'ci' },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'arc-systems' }],
    },
  ];

  test.each([deployed, controller('arc')])('is what a binding must name', (own) => {
    expect(brief(own, rendered('arc-gha-rs-controller'))).toEqual([]);
    expect(check(own, rendered('arc'))).toMatchObject([
      { code: 'controller-account', path: 'subjects[0].name', fix: 'use "arc-gha-rs-controller"' },
    ]);
  });

  test('may be that of any controller among the files', () => {
    const [east, west] = [controller('east', {}, 'a'), controller('west')];
    expect(brief(east, deployed, pool())).toEqual([]);
    expect(check(east, west, pool())).toMatchObject([
      { code: 'controller-account', fix: 'use "west-gha-rs-controller"' },
    ]);
  });
});

test('two pools may not claim one scale set', () => {
  const first = pool({ runnerScaleSetName: 'linux' }, 'a');
  const second = (more = {}) => ({ ...pool({ runnerScaleSetName: 'linux', namespaceOverride: 'b', ...more }, 'b') });
  const at = 'duplicate-scale-set spec.values.runnerScaleSetName';
  expect(brief([first, second({ githubConfigUrl: 'https://github.com/ACME/', runnerGroup: 'Default' })])).toEqual([
    `error ${at}`,
  ]);
  expect(brief(first, second())).toEqual([`warning ${at}`]);
  expect(brief([first, second({ runnerGroup: 'west' })])).toEqual([]);
});

test('a file may not have one pool twice', () =>
  expect(brief([deployment(), deployment({ labels: ['other'] })])).toEqual(['warning name-taken metadata.name']));

test('a pool must be watched by a controller among the files', () => {
  const watching = (name, watchSingleNamespace) => controller(name, { flags: { watchSingleNamespace } });
  expect(check(watching('arc', 'other'), pool())).toMatchObject([
    { message: expect.stringMatching(/watches only "other"/) },
  ]);
  expect(brief(watching('arc', 'other'), watching('second', 'ci'), pool())).toEqual([]);
});
