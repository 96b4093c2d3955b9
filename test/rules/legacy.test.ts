import fc from 'fast-check';
import { secondsOf } from '../../src/rules/duration';
import {
  checkAutoscaledPool,
  checkAutoscaler,
  checkAutoscalerTarget,
  checkLegacyPool,
  checkSelectorOverlap,
  LEGACY_RULES,
} from '../../src/rules/legacy';
import { formatProblem, problemsOf } from '../../src/rules/problem';
import { checkValue } from '../../src/rules/schema';
import { typesWith } from '../../src/rules/types';

const said = (check) => problemsOf(check).map(formatProblem);
const metadata = { name: 'build' };
const claim = { storageClassName: 'fast', accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
const kubernetes = { containerMode: 'kubernetes', workVolumeClaimTemplate: claim };
const sidecar = { name: 'cache', image: 'redis' };
const mount = (name, mountPath) => ({ volumeMounts: [{ name, mountPath }] });

const deployment = (runner = {}, spec = {}, labels?): any => ({
  kind: 'RunnerDeployment',
  metadata,
  spec: { template: { metadata: { labels }, spec: { organization: 'acme', ...runner } }, ...spec },
});
const set = (spec = {}, pod = {}): any => ({
  kind: 'RunnerSet',
  metadata,
  spec: {
    organization: 'acme',
    serviceName: 'build',
    selector: { matchLabels: { app: 'build' } },
    template: { metadata: { labels: { app: 'build' } }, spec: { containers: [{ name: 'runner' }], ...pod } },
    ...spec,
  },
});
const autoscaler = (spec = {}): any => ({
  metadata,
  spec: { scaleTargetRef: { name: 'build' }, minReplicas: 0, maxReplicas: 5, ...spec },
});

describe('a legacy pool', () => {
  const problems = (pool) =>
    said((report) => {
      checkValue(pool.spec, `legacy.${pool.kind}Spec`, typesWith({}, LEGACY_RULES), report);
      checkLegacyPool(pool, report);
    });

  test.each([
    ['the least', deployment()],
    ['kubernetes mode', deployment(kubernetes)],
    ['its own work volume', deployment({ volumes: [{ name: 'work' }], ...mount('work', '/runner/_work') })],
    [
      "a sidecar on the controller's volume",
      deployment({ sidecarContainers: [{ ...sidecar, ...mount('work', '/w') }] }),
    ],
    ['an MTU for Docker in the runner', deployment({ dockerdWithinRunnerContainer: true, dockerMTU: 1400 })],
    ['no image in a RunnerSet', set({}, { containers: [{ name: 'runner' }, { name: 'docker' }] })],
    [
      'a mounted claim',
      set(
        { volumeClaimTemplates: [{ metadata: { name: 'cache' }, spec: claim }] },
        { containers: [{ name: 'runner', ...mount('cache', '/cache') }] },
      ),
    ],
  ])('may have %s', (_what, pool) => expect(problems(pool)).toEqual([]));

  test.each([
    ['spec sets both organization and repository', deployment({ repository: 'acme/shop' })],
    ['spec is incomplete', deployment({ organization: undefined })],
    ['group ("big") cannot hold', deployment({ organization: undefined, repository: 'acme/shop', group: 'big' })],
    ['labels[0] ("a,b") would not reach', deployment({ labels: ['a,b'] })],
    ['workVolumeClaimTemplate is needed', deployment({ containerMode: 'kubernetes' })],
    [
      '("ReadOnlyMany") are refused',
      deployment({ ...kubernetes, workVolumeClaimTemplate: { ...claim, accessModes: ['ReadOnlyMany'] } }),
    ],
    ['containerMode ("dind") is ignored', deployment({ containerMode: 'dind' })],
    ['volumeSizeLimit (0) removes', deployment({ volumeSizeLimit: '0Gi' })],
    ['dockerMTU has no effect', deployment({ dockerEnabled: false, dockerMTU: 1400 })],
    [
      'initContainers[cache].restartPolicy is dropped',
      deployment({ initContainers: [{ ...sidecar, restartPolicy: 'Always' }] }),
    ],
    ['volumes[tools].image is dropped', deployment({ volumes: [{ name: 'tools', image: { reference: 'tools' } }] })],
    ['spec.resources is dropped', deployment({ containers: [sidecar], resources: { limits: { cpu: 1 } } })],
    [
      'volumeMounts go to the first container',
      deployment({ containers: [sidecar, { name: 'runner' }], ...mount('work', '/w') }),
    ],
    ['spec.volumeMounts[data] has no volume', deployment(mount('data', '/data'))],
    ['dockerVolumeMounts[data] has no volume', deployment({ dockerVolumeMounts: mount('data', '/data').volumeMounts })],
    ['sidecarContainers[0].image is missing', deployment({ sidecarContainers: [{ name: 'cache' }] })],
    ['volumes[runner] is a volume that the controller adds', deployment({ volumes: [{ name: 'runner' }] })],
    ['volumes[work] is a volume that the controller adds', deployment({ ...kubernetes, volumes: [{ name: 'work' }] })],
    [
      'is where the controller mounts "work"',
      deployment({ volumes: [{ name: 'big' }], ...mount('big', '/runner/_work') }),
    ],
    ['spec.env[RUNNER_LABELS] is overridden', deployment({ env: [{ name: 'RUNNER_LABELS', value: 'a' }] })],
    ['securityContext replaces', deployment({ containers: [{ name: 'docker', securityContext: { runAsUser: 0 } }] })],
    ['ephemeralContainers cannot be set', deployment({ ephemeralContainers: [sidecar] })],
    ['does not match', deployment({}, { selector: { matchLabels: { app: 'a' } } }, { app: 'b' })],
    ['reserved', deployment({}, {}, { 'runner-template-hash': 'a' })],
    ['reserved', set({ selector: { matchExpressions: [{ key: 'runnerset-name', operator: 'Exists' }] } })],
    ['volumeMounts repeat the', deployment(mount('var-run', '/run'))],
    ['cannot name a StatefulSet', { ...set(), metadata: { name: 'a.b' } }],
    ['use at most 46', { ...set(), metadata: { name: 'a'.repeat(47) } }],
    ['containers start with "cache"', set(kubernetes, { containers: [sidecar, { name: 'runner' }] })],
    ['containers[docker] is removed', set(kubernetes, { containers: [{ name: 'runner' }, { name: 'docker' }] })],
    ['serviceAccountName ("ci") is overwritten', set(kubernetes, { serviceAccountName: 'ci' })],
    ['serviceAccountName is read only', set({ serviceAccountName: 'ci' })],
    ['activeDeadlineSeconds is not allowed', set({}, { activeDeadlineSeconds: 60 })],
    ['storage is missing', set({ volumeClaimTemplates: [{ metadata, spec: { accessModes: ['ReadWriteOnce'] } }] })],
  ])('is refused: %s', (text, pool) => expect(problems(pool)).toEqual([expect.stringContaining(text)]));

  test('a setting without effect is a warning, where the caller tells the two apart', () => {
    const [report, warn] = [jest.fn(), jest.fn()];
    checkLegacyPool(deployment({ dockerEnabled: false, dockerMTU: 1400 }), report, warn);
    expect([report.mock.calls.length, warn.mock.calls.length]).toEqual([0, 1]);
  });

  test('two pools overlap, in either order, exactly when one has all the labels that the other selects', () => {
    const labels = fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom('1', '2'), { minKeys: 1 });
    const covers = (a, b) => Object.entries(a).every(([key, value]) => b[key] === value);
    const pool = (matchLabels) => deployment({}, { selector: { matchLabels } }, matchLabels);
    const overlaps = (a, b) => said((report) => checkSelectorOverlap(pool(a), pool(b), report)).length > 0;
    fc.assert(
      fc.property(labels, labels, (a, b) => overlaps(a, b) === (covers(a, b) || covers(b, a))),
      { seed: 1 },
    );
  });
});

describe('an autoscaler', () => {
  const busy = (tuning = {}) => ({ type: 'PercentageRunnersBusy', ...tuning });
  const queued = { type: 'TotalNumberOfQueuedAndInProgressWorkflowRuns' };
  const trigger = { githubEvent: { workflowJob: {} } };
  const period = (more = {}) => ({
    scheduledOverrides: [{ startTime: '2026-01-05T08:00:00+01:00', endTime: '2026-01-07T08:00:00Z', ...more }],
  });
  const problems = (spec) => said((report) => checkAutoscaler(autoscaler(spec), report));

  test('may combine both metrics, a trigger and a schedule', () => {
    const weekly = period({ recurrenceRule: { frequency: 'Weekly' }, minReplicas: 5 });
    expect(problems({ metrics: [busy(), queued], scaleUpTriggers: [trigger], ...weekly })).toEqual([]);
  });

  test.each([
    ['maxReplicas is missing', { maxReplicas: undefined }],
    ['minReplicas (6) exceeds the maximum (5)', { minReplicas: 6 }],
    ['metrics cannot be combined', { metrics: [queued, busy()] }],
    ['scaleUpThreshold ("80") cannot scale', { metrics: [busy({ scaleUpThreshold: '80' })] }],
    ['shrink below 0.3 busy but grow from 0.2', { metrics: [busy({ scaleUpThreshold: '0.2' })] }],
    ['cannot be combined with scaleUpFactor', { metrics: [busy({ scaleUpFactor: '2', scaleUpAdjustment: 1 })] }],
    ['has several entries', { scaleUpTriggers: [trigger, trigger] }],
    ['githubEvent never fires', { scaleUpTriggers: [{ githubEvent: { push: {} } }] }],
    ['duration ("1d") is not a duration', { scaleUpTriggers: [{ ...trigger, duration: '1d' }] }],
    ['is not an RFC 3339 time', period({ endTime: '2026-02-30T08:00:00Z' })],
    ['is not after startTime', period({ endTime: '2026-01-05T07:00:00Z' })],
    ['too long to repeat Daily', period({ recurrenceRule: { frequency: 'Daily' } })],
    ['minReplicas (9) exceeds', period({ minReplicas: 9 })],
  ])('is refused: %s', (text, spec) => expect(problems(spec)).toEqual([expect.stringContaining(text)]));

  test.each([
    ["is needed for an organization's pool", deployment({ labels: ['linux'] })],
    ["an enterprise's pool", deployment({ labels: ['linux'], enterprise: 'acme' })],
    ['replicas (2) is also set', deployment({ labels: ['linux'], organization: undefined }, { replicas: 2 })],
    ['lacks the operating system', deployment({ organization: undefined })],
  ])('is refused with its pool: %s', (text, pool) => {
    const scaler = autoscaler({ metrics: [queued] });
    const found = said((report) => {
      checkAutoscalerTarget(scaler, pool, report);
      checkAutoscaledPool(pool, scaler, report);
    });
    expect(found).toEqual([expect.stringContaining(text)]);
  });
});

test.each([
  ['1h30m', 5400],
  ['1.5s', 1.5],
  ['0', 0],
  ...['', '5', '1d', '-1m', '1m ', '1M', '3000000h'].map((text) => [text, undefined]),
])('the duration %j has %s seconds', (text, seconds) => expect(secondsOf(text as string)).toBe(seconds));
