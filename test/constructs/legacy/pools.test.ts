import { App, Chart, JsonPatch } from 'cdk8s';
import fc from 'fast-check';
import { APP, fleet, kubernetes, synthPool } from './fixtures';
import {
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  LegacyController,
  RunnerDeployment,
  RunnerScaling,
  RunnerSet,
} from '../../../src';
import { checkSelectorOverlap, SelectorIndex } from '../../../src/rules/legacy';
import { problemsOf } from '../../../src/rules/problem';
import { find, identities, TOKEN, withRunner } from '../scale-set/fixtures';

const auto = (options) => ({ scaling: RunnerScaling.auto({ maxRunners: 8, ...options }) });
const labelled = (labels, selected = labels) => ({
  template: { metadata: { labels } },
  selector: { matchLabels: selected },
});
const ENTERPRISE_SERVER = { serverUrl: 'https://git.example.com' };
const KINDS = [
  ['RunnerDeployment', RunnerDeployment],
  ['RunnerSet', RunnerSet],
] as const;

describe.each(KINDS)('a %s', (kind, Kind) => {
  const synth = (props = {}, attributes = {}) => {
    const result = synthPool(props, Kind, attributes);
    return { ...result, config: kind === 'RunnerSet' ? result.spec : result.runner };
  };

  test('has stable names, and a selector that its template matches whatever other labels it gets', () => {
    const template = { metadata: { labels: { team: 'shop' } } };
    const { objects, spec } = synth({
      ...auto({ webhook: {} }),
      ...kubernetes(),
      auth: GitHubAuth.token(TOKEN),
      template,
    });
    const account = ['ServiceAccount', 'Role', 'RoleBinding'].map((type) => `${type} ci build-runner`);
    expect(identities(objects)).toEqual([
      'Secret ci build-github',
      ...account,
      `${kind} ci build`,
      'HorizontalRunnerAutoscaler ci build',
    ]);
    expect(spec.selector).toEqual({ matchLabels: { 'cdk8s-actions-runners/pool': 'build' } });
    expect(spec.template.metadata.labels).toEqual({ ...spec.selector.matchLabels, team: 'shop' });
  });

  test('keeps the labels and the selector of a pool that it takes over', () => {
    const { spec } = synth(labelled({ app: 'old' }));
    expect([spec.selector.matchLabels, spec.template.metadata.labels]).toEqual([{ app: 'old' }, { app: 'old' }]);
  });

  test.each([
    [GitHubScope.repository('acme', 'shop'), { repository: 'acme/shop' }],
    [GitHubScope.organization('acme'), { organization: 'acme' }],
    [GitHubScope.enterprise('acme'), { enterprise: 'acme' }],
  ])('names exactly one scope (%#)', (github, expected) => {
    const { enterprise, organization, repository } = synth({ github }).config;
    expect({ enterprise, organization, repository }).toEqual(expected);
  });

  test('legacy-replicas-and-hra: has replicas or an autoscaler, never both', () => {
    const [fixed, scaled] = [synth({ scaling: RunnerScaling.fixed(0) }), synth(auto({ webhook: {} }))];
    expect([fixed.spec.replicas, fixed.autoscaler]).toEqual([0, undefined]);
    expect([scaled.spec.replicas, scaled.autoscaler.scaleTargetRef]).toEqual([undefined, { kind, name: 'build' }]);
    expect(() => synth({ replicas: 2, ...auto({ webhook: {} }) })).toThrow('replicas is unknown');
  });

  test('legacy-dead-trigger: gets the one trigger that fires, and needs the webhook server', () => {
    const props = auto({ webhook: { duration: '5m' } });
    expect(synth(props).autoscaler.scaleUpTriggers).toEqual([{ githubEvent: { workflowJob: {} }, duration: '5m' }]);
    expect(() => synth(props, { hasWebhookServer: false })).toThrow('scaling.webhook would get no events');
  });

  const affinity = (values) => {
    const nodeSelectorTerms = [{ matchExpressions: [{ key: 'kubernetes.io/arch', operator: 'In', values }] }];
    return {
      template: {
        spec: { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } },
      },
    };
  };
  test.each([
    [{}, ['big', 'linux', 'x64']],
    [{ arch: 'arm64' }, ['big', 'linux', 'arm64']],
    [{ os: 'windows', image: 'mine' }, ['big', 'windows', 'x64']],
    [{ runnerLabels: ['Linux', 'ARM64'] }, ['Linux', 'ARM64']],
    [affinity(['arm64']), ['big', 'linux', 'arm64']],
    [affinity(['arm64', 'amd64']), ['big', 'linux']],
    [auto({ queuedRuns: { repositoryNames: ['shop'] } }), ['big', 'linux', 'x64']],
    [{ nodeSelector: { cpu: 'arm64' } }, ['big', 'linux']],
    [{ runnerLabels: ['big-ARM'] }, ['big-ARM', 'linux']],
    [{ runnerLabels: ['warm', 'darwin'] }, ['warm', 'darwin', 'linux', 'x64']],
    [{ image: 'acme/runner:windows-2022' }, ['big', 'x64']],
    [{ scaling: undefined }, ['big']],
  ])('legacy-implicit-labels: lists the platform where an autoscaler compares labels (%#)', (props, labels) => {
    expect(synth({ runnerLabels: ['big'], ...auto({ webhook: {} }), ...props }).config.labels).toEqual(labels);
  });

  test('gives its own credentials to its autoscaler too', () => {
    const { config, autoscaler } = synth({ auth: GitHubAuth.fromSecretName('team'), ...auto({ percentageBusy: {} }) });
    expect([config, autoscaler].map((spec) => spec.githubAPICredentialsFrom)).toEqual(
      Array(2).fill({ secretRef: { name: 'team' } }),
    );
  });

  test('can go to an Enterprise Server with credentials of its own', () => {
    const { objects } = synth({
      github: GitHubScope.organization('acme', ENTERPRISE_SERVER),
      auth: GitHubAuth.app(APP),
    });
    expect(atob(find(objects, 'Secret').data.github_enterprise_url)).toBe('https://git.example.com');
  });

  test('in container mode kubernetes has a claim, and the account where the controller reads it', () => {
    const workVolumeClaimTemplate = {
      storageClassName: 'fast',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '10Gi' } },
    };
    expect(synth(kubernetes()).config).toMatchObject({
      containerMode: 'kubernetes',
      workVolumeClaimTemplate,
      serviceAccountName: 'build-runner',
    });
    const { config, objects } = synth({ ...kubernetes(), template: { spec: { serviceAccountName: 'mine' } } });
    expect([config.serviceAccountName, objects.length]).toEqual(['mine', 1]);
  });

  test.each([
    ['selector ("app=b") does not match', labelled({ app: 'a' }, { app: 'b' })],
    [
      'template.metadata.labels["pod-template-hash"] is',
      { template: { metadata: { labels: { 'pod-template-hash': 'a' } } } },
    ],
    ['selector is empty', { selector: {} }],
    ['name (', { name: 'a'.repeat(kind === 'RunnerSet' ? 47 : 64) }],
    ['runnerLabels[0] ("a,b")', { runnerLabels: ['a,b'] }],
    ['runnerGroup ("big") cannot hold', { runnerGroup: 'big', github: GitHubScope.repository('acme', 'shop') }],
    ['github is on "https://git.example.com"', { github: GitHubScope.organization('acme', ENTERPRISE_SERVER) }],
    ['auth is basic auth', { auth: GitHubAuth.basic('ci', 'password') }],
    ['controller is an object', { controller: { namespace: 'arc' } }],
    ['namespace ("arc") is the controller', { ...kubernetes(), namespace: undefined }],
    ['containerMode needs a scale set', { containerMode: ContainerMode.kubernetesNoVolume() }],
    ['containerMode.workVolumeClaim.storageClassName is missing', { containerMode: ContainerMode.kubernetes() }],
    [
      'containerMode.workVolumeClaim.accessModes',
      kubernetes({ workVolumeClaim: { storageClassName: 'a', accessModes: ['ReadOnlyMany'] } }),
    ],
    ['containerMode.requireJobContainer is not possible', kubernetes({ requireJobContainer: false })],
    [
      'containerMode.image needs the sidecar',
      { containerMode: ContainerMode.dind({ image: 'dind' }), dockerdWithinRunnerContainer: true },
    ],
    ['dockerdWithinRunnerContainer needs a daemon', { dockerdWithinRunnerContainer: true }],
    ['dockerVarRunVolumeSizeLimit has no effect', { dockerVarRunVolumeSizeLimit: '2M' }],
    ['image is missing', { os: 'windows' }],
    ['template.spec.containers[runner].env[RUNNER_ORG] is overridden', { env: { RUNNER_ORG: 'other' } }],
    [
      'template.spec.containers[runner].volumeMounts[data] has no volume',
      withRunner({ volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
    ],
    ['template.spec.containers[dind].image is missing', { template: { spec: { containers: [{ name: 'dind' }] } } }],
    [
      'template.spec.initContainers[cache].restartPolicy is dropped',
      withRunner({}, { initContainers: [{ name: 'cache', image: 'redis', restartPolicy: 'Always' }] }),
    ],
    ['scaling.replicas (-1)', { scaling: RunnerScaling.fixed(-1) }],
    ['scaling has nothing to scale by', auto({})],
    ['scaling.minRunners (9) exceeds the maximum (8)', auto({ webhook: {}, minRunners: 9 })],
    ['scaling.minRunners (0) leaves no runner to be busy', auto({ percentageBusy: {}, minRunners: 0 })],
    ['scaling.percentageBusy.scaleUpThreshold ("80")', auto({ percentageBusy: { scaleUpThreshold: 80 } })],
    ['scaling.queuedRuns.repositoryNames is needed', auto({ percentageBusy: {}, queuedRuns: {} })],
    ['scaling.webhook.duration ("soon")', auto({ webhook: { duration: 'soon' } })],
    ['scaling.scaleDownDelay ("500ms")', auto({ webhook: {}, scaleDownDelay: '500ms' })],
    [
      'scaling.scheduledOverrides[0].untilTime has no effect',
      auto({
        scheduledOverrides: [
          { startTime: '2026-01-01T00:00:00Z', endTime: '2026-01-02T00:00:00Z', untilTime: '2027-01-01T00:00:00Z' },
        ],
      }),
    ],
  ])('is refused: %s', (text, props) => expect(() => synth(props)).toThrow(`Pools/Build: ${text}`));

  test('goes to the namespace that the controller watches, and nowhere else', () => {
    expect(synth({ namespace: undefined }, { watchNamespace: 'only' }).objects[0].metadata.namespace).toBe('only');
    expect(() => synth({}, { watchNamespace: 'only' })).toThrow('namespace ("ci") is not watched');
  });

  test('is checked again after a JSON patch', () => {
    const { chart, add } = fleet();
    add('Build', {}, Kind).apiObject.addJsonPatch(JsonPatch.remove('/spec/template/metadata'));
    expect(() => chart.toJson()).toThrow('spec.selector ("cdk8s-actions-runners/pool=build") does not match');
  });
});

test('every way to scale is written as the controller reads it', () => {
  const period = { startTime: '2026-01-03T00:00:00+01:00', endTime: '2026-01-05T00:00:00+01:00' };
  const { autoscaler } = synthPool(
    auto({
      percentageBusy: { scaleUpThreshold: 0.75, scaleUpAdjustment: 2, scaleDownFactor: 0 },
      queuedRuns: { repositoryNames: ['shop'] },
      scheduledOverrides: [{ ...period, minRunners: 0, frequency: 'Weekly' }, period],
      scaleDownDelay: '1m30s',
    }),
  );
  expect(autoscaler).toEqual({
    scaleTargetRef: { kind: 'RunnerDeployment', name: 'build' },
    minReplicas: 0,
    maxReplicas: 8,
    scaleDownDelaySecondsAfterScaleOut: 90,
    metrics: [
      { type: 'PercentageRunnersBusy', scaleUpThreshold: '0.75', scaleUpAdjustment: 2, scaleDownFactor: '0' },
      { type: 'TotalNumberOfQueuedAndInProgressWorkflowRuns', repositoryNames: ['shop'] },
    ],
    scheduledOverrides: [{ ...period, minReplicas: 0, recurrenceRule: { frequency: 'Weekly' } }, period],
  });
});

describe('among other pools', () => {
  test("a selector may not match another's pods, whichever comes first and of either kind", () => {
    const [broad, narrow] = [labelled({ app: 'ci' }), labelled({ app: 'ci', size: 'big' })];
    const both = (first, second) => {
      const { add } = fleet();
      add('First', first);
      return () => add('Second', second, RunnerSet);
    };
    expect(both(narrow, broad)).toThrow('selector ("app=ci") also matches the pods of the RunnerDeployment "first"');
    expect(both(broad, narrow)).toThrow('template.metadata.labels are also matched by the selector ("app=ci")');
    expect(both(broad, { ...narrow, namespace: 'elsewhere' })).not.toThrow();
  });

  test('pools are compared when they share a chart or a controller, and otherwise may be in different clusters', () => {
    const [first, second, props] = [fleet(), fleet(), labelled({ app: 'ci' })];
    first.add('A', props);
    second.add('A', props);
    const controller = LegacyController.fromAttributes(first.chart, 'Again', { namespace: 'arc' });
    expect(() => first.add('B', { ...props, controller })).toThrow('also matches');
    expect(() => fleet().add('C', { ...props, controller })).toThrow('also matches');
  });

  test('the index misses no overlap', () => {
    const labels = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('1', '2'));
    const pool = fc.tuple(labels, labels).map(([matchLabels, more]): any => ({
      kind: 'RunnerSet',
      metadata: { name: 'a' },
      spec: { selector: { matchLabels }, template: { metadata: { labels: { ...more, ...matchLabels } } } },
    }));
    const overlapping = (one, others) =>
      new Set(others.filter((other) => problemsOf((report) => checkSelectorOverlap(one, other, report)).length));
    fc.assert(
      fc.property(fc.array(pool), (pools) => {
        const index = new SelectorIndex();
        pools.forEach((one, at) =>
          expect(overlapping(one, index.add(one))).toEqual(overlapping(one, pools.slice(0, at))),
        );
      }),
      { seed: 1 },
    );
  });

  test('a pool is written after its controller, and its autoscaler after it', () => {
    const chart = new Chart(new App(), 'All');
    const controller = new LegacyController(chart, 'Arc', { auth: GitHubAuth.token(TOKEN), includeCrds: false });
    new RunnerDeployment(chart, 'Build', {
      controller,
      github: GitHubScope.organization('acme'),
      ...auto({ percentageBusy: {} }),
    });
    expect(
      chart
        .toJson()
        .map(({ kind }) => kind)
        .filter((kind) => /Deployment$|Autoscaler$/.test(kind)),
    ).toEqual(['Deployment', 'RunnerDeployment', 'HorizontalRunnerAutoscaler']);
  });
});
