import { get } from './support/cluster';
import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { Runner } from './support/runner';
import { useSite } from './support/servers';
import { fetchFrom, SERVICES } from './support/steps';
import { ContainerMode } from '../../src';

const namespace = useNamespace();
const [mirror, gate] = [useSite('mirror.public.test'), useGate()];

const RUN_CONTAINER = 'docker run -q --rm busybox echo served';
const SIDECAR = {
  name: 'web',
  image: 'debian',
  command: ['sh', '-c', 'cd /tmp; echo served >index.html; busybox httpd -p 8000; sleep inf'],
};
const NO_TRAP = 'registry.test/no-trap/runner';

const withDocker = () => ({ containerMode: ContainerMode.dind({ registryMirrors: [mirror.url] }) });
const withRunner = (own: object) => ({ template: { spec: { containers: [{ name: 'runner', ...own }] } } });

/** Evicts the runner in the middle of a job, whose `step` must afterwards print "served". */
async function finishesEvicted(runner: Runner, step = 'echo served') {
  const job = runner.queue([gate.step, step]);
  expect(await gate.survive(runner, job, () => runner.evict())).toEqual(['', 'served']);
  await runner.goes();
}

/**
 * How long an idle pod takes to go, as a share of the ten seconds that it has. A machine so busy that the pod took
 * more than a third of that to start is allowed three times its start.
 */
async function shareOfTimeToGo(start: () => Promise<Runner>) {
  const createdAt = Date.now();
  const runner = await start();
  const evictedAt = Date.now();
  await runner.evict();
  await runner.goes();
  return (Date.now() - evictedAt) / Math.max(10_000, 3 * (evictedAt - createdAt));
}

describe.each<[string, () => Promise<Runner>, string?]>([
  ['a plain runner', () => namespace.startRunner(), undefined],
  ['a runner with Docker', () => namespace.startRunner(withDocker()), RUN_CONTAINER],
  [
    'a runner with Docker, for Kubernetes 1.28',
    () => namespace.startRunner({ ...withDocker(), kubernetesVersion: '1.28' }),
    RUN_CONTAINER,
  ],
  ["garo's runner with Docker", () => namespace.startGaroRunner(withDocker()), RUN_CONTAINER],
  ['an image without RUNNER_MANUALLY_TRAP_SIG', () => namespace.startRunner({ image: NO_TRAP }), undefined],
  [
    "a user's own command, which passes on no signal",
    () => namespace.startRunner(withRunner({ command: ['bash', '-c', './run.sh; echo ended'] })),
    undefined,
  ],
  [
    "a runner with a user's sidecar, which ignores SIGTERM",
    () => namespace.startRunner({ template: { spec: { containers: [SIDECAR] } } }),
    fetchFrom('localhost'),
  ],
])('the eviction of %s', (_, start, step) => {
  test('lets its job finish', async () => finishesEvicted(await start(), step));

  test('takes under ten seconds when it is idle', async () => {
    // A pod that waits is slow every time, and a burst of load is not.
    let share = Infinity;
    for (let tries = 0; tries < 3 && share >= 1; tries++) share = await shareOfTimeToGo(start);
    expect(share).toBeLessThan(1);
  });
});

test('an evicted container job keeps its container and its services', async () => {
  const runner = await namespace.startRunner(withDocker());
  const job = runner.queue({ container: 'debian', services: SERVICES, steps: [gate.step, fetchFrom('web')] });
  expect(await gate.survive(runner, job, () => runner.evict())).toEqual(['', 'served']);
  await runner.goes();
});

test("an evicted Docker runner outlives its preStop, so that the kubelet's stop cannot meet its end", async () => {
  const runner = await namespace.startRunner(withDocker());
  await finishesEvicted(runner, `bash -c 'trap "echo served" INT; kill -INT $$'`);
  const events = await get(`/api/v1/namespaces/${runner.namespace}/events`);
  const reasons = events.items.map(({ reason }) => reason);
  expect(reasons).toContain('Killing');
  expect(reasons).not.toContain('FailedPreStopHook');
});

test("a user's own preStop runs, and the job still finishes", async () => {
  const preStop = { exec: { command: ['sh', '-c', 'echo served >/tmp/stopping'] } };
  const runner = await namespace.startRunner({ podSecurity: 'restricted', ...withRunner({ lifecycle: { preStop } }) });
  await finishesEvicted(runner, 'until [ -s /tmp/stopping ]; do sleep 0.1; done; cat /tmp/stopping');
});

test("a user's own grace period ends a pod whose job goes on", async () => {
  const runner = await namespace.startRunner({ template: { spec: { terminationGracePeriodSeconds: 4 } } });
  expect((await runner.read()).spec.terminationGracePeriodSeconds).toBe(4);
  const job = runner.queue([gate.step]);
  await gate.reachedBy(runner, job);
  await runner.evict();
  await runner.goes();
});

// The grace period is ample, so that only the timeout can end the job, and a slow runner has time to report.
test.each([
  [0, NO_TRAP],
  [1, undefined],
])('after drainTimeoutMinutes (%d), GitHub is told that the job failed', async (drainTimeoutMinutes, image) => {
  const template = { spec: { terminationGracePeriodSeconds: 3600 } };
  const runner = await namespace.startRunner({ drainTimeoutMinutes, image, template });
  const job = runner.queue([gate.step]);
  await gate.reachedBy(runner, job);
  const evictedAt = Date.now();
  await runner.evict();
  expect(await runner.resultOf(job)).toBe('failed');
  expect(Date.now() - evictedAt).toBeGreaterThanOrEqual(drainTimeoutMinutes * 59_000);
  await runner.goes();
});
