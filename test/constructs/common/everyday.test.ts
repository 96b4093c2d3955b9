import { GitHubScope, RunnerScaling } from '../../../src';
import { checkManifests } from '../../../src/rules/fleet/manifests';
import { garoPools, legacyPools, officeHours, scaleSets } from '../../cluster/support/fleets';
import { find, synthController } from '../scale-set/fixtures';

const SIZED = { resources: { requests: { cpu: 1 } } };

describe('paused', () => {
  test('stops a scale set, its schedule and its placeholders, and keeps its pod', () => {
    const pool = { ...SIZED, minRunners: 1, maxRunners: 5, minRunnersSchedule: officeHours(['Mon']), spareCapacity: 2 };
    const [active, paused] = [false, true].map((flag) => scaleSets({ a: { ...pool, paused: flag } }));
    const { spec } = find(active, 'AutoscalingRunnerSet');
    expect(find(paused, 'AutoscalingRunnerSet').spec).toEqual({ ...spec, minRunners: 0, maxRunners: 0 });
    const suspended = (objects) =>
      new Set(objects.filter(({ kind }) => kind === 'CronJob').map((job) => job.spec.suspend));
    expect([active, paused].map(suspended)).toEqual([new Set([undefined]), new Set([true])]);
    expect(
      paused.find(({ kind, metadata }) => kind === 'Deployment' && /spare/.test(metadata.name)).spec.replicas,
    ).toBe(0);
  });

  test('stops legacy pools, whatever their schedule', () => {
    const scheduledOverrides = [{ startTime: '2026-01-05T08:00:00Z', endTime: '2026-01-06T08:00:00Z', minRunners: 2 }];
    const scaling = RunnerScaling.auto({ maxRunners: 4, percentageBusy: {}, scheduledOverrides });
    const objects = legacyPools({ a: { scaling, paused: true }, set: { paused: true } });
    expect(find(objects, 'RunnerSet').spec.replicas).toBe(0);
    const { spec } = find(objects, 'HorizontalRunnerAutoscaler');
    expect([spec.minReplicas, spec.maxReplicas, spec.scheduledOverrides]).toEqual([0, 0, undefined]);
  });

  test('is refused for garo', () =>
    expect(() => garoPools({ a: { paused: true } })).toThrow('always keeps one runner'));
});

describe('env', () => {
  const source = { secretKeyRef: { name: 'npm', key: 'token' } };

  test.each([scaleSets, legacyPools, garoPools])("takes a Secret's key (%#)", (make) => {
    const text = JSON.stringify(make({ a: { env: { NPM_TOKEN: source, AUTH: 'Bearer $(NPM_TOKEN)' } } }));
    expect(text).toMatch(
      /"name":"NPM_TOKEN","valueFrom":{"secretKeyRef":{"key":"token","name":"npm"}}},{"name":"AUTH"/,
    );
  });

  test.each([
    [{ secretKeyRef: { name: 'npm' } }, 'env.A.secretKeyRef.key is missing'],
    [{ secretKeyref: source.secretKeyRef }, 'did you mean secretKeyRef?'],
    [{}, 'env.A'],
    [5, 'put it in quotes'],
  ])('refuses %j', (value, message) => expect(() => scaleSets({ a: { env: { A: value } } })).toThrow(message));

  test('conflicts with another value in the template', () => {
    const template = { spec: { containers: [{ name: 'runner', env: [{ name: 'A', value: 'x' }] }] } };
    expect(() => scaleSets({ a: { env: { A: source }, template } })).toThrow('is set differently');
  });
});

test("a team's Namespace is emitted, also by a controller that leaves its own alone", () => {
  const teams = [
    { namespace: 'shop', groups: ['shop'], podSecurity: 'baseline' },
    { namespace: 'theirs', groups: ['blog'], createNamespace: false },
  ];
  const { objects } = synthController({ createNamespace: false, teams });
  expect(objects.filter(({ kind }) => kind === 'Namespace').map(({ metadata }) => metadata.name)).toEqual(['shop']);
});

describe('warnings', () => {
  const codesOf = (objects: any[]) => checkManifests(objects).map(({ code }) => code);
  const image = (tag: string) => ({ image: `ghcr.io/actions/actions-runner:${tag}` });
  const onServer = { github: GitHubScope.organization('acme', { serverUrl: 'https://github.example.com' }) };

  test.each([
    [scaleSets, image('2.328.0'), true],
    [scaleSets, image('2.335.1@sha256:' + 'a'.repeat(64)), true],
    [scaleSets, { image: 'mirror:5000/ci-runner:v2.311.0-tools' }, true],
    [scaleSets, image('2.338.1'), false],
    [scaleSets, image('latest'), false],
    [scaleSets, { image: 'acme/tools:2.300.0' }, false],
    [scaleSets, { ...image('2.328.0'), ...onServer }, false],
    [legacyPools, { image: 'summerwind/actions-runner:v2.311.0-ubuntu-22.04' }, true],
    [legacyPools, { image: 'summerwind/actions-runner:v2.330.0-ubuntu-22.04' }, false],
  ])('of a runner that GitHub refuses (%#)', (make, props, isTooOld) => {
    expect(codesOf(make({ a: props }))).toEqual(isTooOld ? ['runner-too-old'] : []);
  });

  test.each([
    [{ minRunners: 1 }, ['eventual-stall']],
    [{ minRunnersSchedule: officeHours(['Mon']) }, ['eventual-stall']],
    [{}, []],
  ])('of idle runners under "eventual": %j', (props, codes) => {
    expect(codesOf(scaleSets({ a: props }, { updateStrategy: 'eventual' }))).toEqual(codes);
  });
});
