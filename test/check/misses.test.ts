import { readdirSync } from 'node:fs';
import { checkFiles, imported } from '../import/support';
import { describeWith } from '../support/needs';
import { shared } from '../support/paths';

const path = (...names: string[]) => shared('cases', 'misses', ...names);
const findings = (name: string) => checkFiles([path(name)], {}).findings;

/** All that `check` says of each case, as `severity code file:line`. */
const FINDINGS: Record<string, string[]> = {
  'argo-value-globs': [],
  'broken-workflow': ['error unreadable wf.yml:6', 'warning runner-too-old values.yaml:16'],
  'dind-host-network.yaml': ['warning docker-host-network :11'],
  'dind-without-limits.yaml': ['warning half-sized :15'],
  'docker-config-read-only.yaml': ['warning blocking-mount :14'],
  'docker-steps-without-docker': ['error no-container-mode ci.yml:7'],
  'eventual-with-idle-runners.yaml': ['warning eventual-stall :24'],
  'fix-names-key-of-later-release.yaml': ['error unknown-field :13'],
  'hook-template-without-hooks.yaml': ['warning unused-hook-template :15'],
  'hostpath-class-needs-no-group.yaml': [],
  'import-renames-bound-account': [],
  'import-secret-values.yaml': ['warning runner-too-old :14'],
  'import-stops-on-a-warning.yaml': ['warning overridden :13'],
  'import-two-pools-as-layers': [],
  'job-pod-skips-scheduler.yaml': ['warning job-pod-unscheduled :13'],
  'kustomize-broken-patch': ['error unreadable kustomization.yaml:3', 'error unreadable max.yaml:7'],
  'kustomize-label-selector': [],
  'kustomize-no-release-name': ['error controller-account kustomization.yaml:14'],
  'labels-on-enterprise-server': ['warning server-labels values.yaml:7'],
  'limit-range-among-files.yaml': ['error quota :9'],
  'manifest-controller-without-webhook-server.yaml': ['error never-scales :28'],
  'nearest-name-is-far': ['warning runs-on-unknown ci.yml:4'],
  'pod-values-passed-over': ['error unknown-field pod.yaml:9'],
  'runner-image-too-old.yaml': ['warning runner-too-old :11'],
  'script-names-the-release': [],
  'var-run-read-only.yaml': ['error blocking-mount :13'],
  'workflow-syntax': [
    ...[3, 4].map((line) => `error runs-on-mismatch ci.yml:${line}`),
    ...[11, 15, 16].map((line) => `error no-container-mode ci.yml:${line}`),
  ],
  'wrapper-values-at-top': ['error no-effect values.yaml:3'],
};

/** These are programs for a cluster, and test/e2e/day-two.test.ts runs their like on the real controller. */
const PROGRAMS = ['eventual-with-idle-runners.js', 'outdated-on-latest.js'];

describeWith(['shared'], 'the misses', () => {
  test('are all here', () => {
    expect(readdirSync(path())).toEqual(expect.arrayContaining([...Object.keys(FINDINGS), ...PROGRAMS]));
  });

  test.each(Object.entries(FINDINGS))('%s gives its findings, and no other', (name, expected) => {
    const brief = ({ severity, code, file, line }) =>
      `${severity} ${code} ${file.split('/').at(-1).replace(name, '')}:${line}`;
    expect(findings(name).map(brief)).toEqual(expected);
  });

  test.each<[string, RegExp]>([
    ['fix-names-key-of-later-release.yaml', /^remove it, or go to release 0\.14\.0 or later and use scaleSetLabels/],
    ['job-pod-skips-scheduler.yaml', /ACTIONS_RUNNER_USE_KUBE_SCHEDULER/],
    ['kustomize-no-release-name', /release-name-gha-rs-controller/],
    ['nearest-name-is-far', /^add a pool/],
    ['wrapper-values-at-top', /under gha-runner-scale-set/],
  ])('%s has the right fix', (name, fix) => expect(findings(name)[0].fix).toMatch(fix));

  const poolsOf = (...paths: string[]) =>
    imported(paths.map((one) => path(one))).objects.filter(({ kind }) =>
      /^(AutoscalingRunnerSet|RunnerDeployment)$/.test(kind),
    );

  test.each<[string[], object[]]>([
    [['kustomize-label-selector/prod'], [{ spec: { maxRunners: 7 } }]],
    [
      ['import-renames-bound-account'],
      [{ spec: { template: { spec: { serviceAccountName: 'deploy-gha-rs-no-permission' } } } }],
    ],
    [
      ['large', 'small'].map((name) => `import-two-pools-as-layers/${name}.yaml`),
      [50, 5].map((maxRunners) => ({ spec: { maxRunners } })),
    ],
    [
      ['script-names-the-release'],
      [
        {
          metadata: { name: 'build-large', namespace: 'ci', labels: { 'app.kubernetes.io/version': '0.13.0' } },
          spec: { githubConfigSecret: 'github' },
        },
      ],
    ],
  ])('%s imports as it is deployed', (paths, pools) => expect(poolsOf(...paths)).toMatchObject(pools));

  test.each([
    ['fix-names-key-of-later-release.yaml', 13, 'runnerLabels'],
    ['import-stops-on-a-warning.yaml', 13, 'DOCKER_HOST'],
  ])('%s imports without what is ignored, and says so', async (name, line, ignored) => {
    const result = imported([path(name)]);
    expect(result.findings).toContainEqual(expect.objectContaining({ severity: 'note', line }));
    expect(await result.source).not.toContain(ignored);
  });

  test('import refuses what kustomize fails on', () => {
    expect(imported([path('kustomize-broken-patch', 'prod')]).errors).toHaveLength(2);
  });

  test('import says that it assumes a webhook server', () => {
    const { findings: notes } = imported([path('manifest-controller-without-webhook-server.yaml')]);
    expect(notes).toContainEqual(expect.objectContaining({ severity: 'note', code: 'never-scales' }));
  });

  test('no value of the Secret reaches the source or a finding', async () => {
    const result = imported([path('import-secret-values.yaml')]);
    const printed = (await result.source) + JSON.stringify([result.findings, findings('import-secret-values.yaml')]);
    for (const value of ['not-a-real-token', 'SC-0000-0000', 'actions-runner:2.329.0']) {
      expect(printed).not.toContain(value);
    }
    expect(JSON.stringify(result.objects)).toContain('SC-0000-0000');
  });
});
