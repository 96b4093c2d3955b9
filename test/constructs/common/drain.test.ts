// What the scripts do in a pod is tested with real jobs, in test/node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { App, Chart } from 'cdk8s';
import * as fc from 'fast-check';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET, statedPod } from './pools';
import { ContainerMode } from '../../../src';
import { waitsForJob } from '../../../src/upstream';
import { envOf, withRunner } from '../scale-set/fixtures';

const podOf = (type, props = {}) => statedPod(type, addPool(type, props).read().runner.spec);
const preStopOf = ({ containers }) => containers[0].lifecycle?.preStop;
const secondsWaited = (pod) => Number(/\+ (\d+)\)/.exec(preStopOf(pod).exec.command[3])![1]);

describe.each(KINDS)('a $pool', (type) => {
  test('waits six hours for its job, and has its runner hear SIGTERM', () => {
    const pod = podOf(type, { image: 'own' });
    expect([waitsForJob(pod), pod.terminationGracePeriodSeconds]).toEqual([true, 21_600]);
    expect(envOf(pod.containers[0]).RUNNER_MANUALLY_TRAP_SIG).toBe('1');
  });

  test('does not wait with a timeout of 0', () => {
    const pod = podOf(type, { drainTimeoutMinutes: 0, containerMode: ContainerMode.dind() });
    expect([waitsForJob(pod), pod.terminationGracePeriodSeconds]).toEqual([false, undefined]);
    expect(JSON.stringify(pod)).not.toMatch(/preStop|runner-lock|GRACEFUL/);
  });

  test("keeps the user's grace period, and leaves some of it to report a job that is cut short", () => {
    const holds = (terminationGracePeriodSeconds: number) => {
      const pod = podOf(type, { template: { spec: { terminationGracePeriodSeconds } } });
      expect(pod.terminationGracePeriodSeconds).toBe(terminationGracePeriodSeconds);
      expect(secondsWaited(pod)).toBeLessThan(terminationGracePeriodSeconds);
      expect(secondsWaited(pod)).toBeGreaterThanOrEqual(Math.min(21_600, terminationGracePeriodSeconds - 15));
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 40_000 }), holds), { seed: 20, numRuns: 15 });
  });

  test.each([
    [{ exec: { command: ['notify', 'a b', '$HOME'] } }, ['notify', 'a b', '$HOME']],
    [{ exec: { command: ['sh', '-c', 'exit 1'] } }, ['sh', '-c', 'exit 1']],
  ])("runs the user's own preStop first, word for word: %j", (preStop, words) => {
    const pod = podOf(type, withRunner({ lifecycle: { preStop } }));
    expect([waitsForJob(pod), preStopOf(pod).exec.command.slice(4)]).toEqual([true, words]);
  });

  test('leaves a preStop that is a request as it is, and says that it does not wait', () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation();
    const preStop = { httpGet: { port: 80 } };
    const props = withRunner({ lifecycle: { preStop } });
    const pod = addPool(type, props, {}, new Chart(new App(), type.pool)).read().runner.spec;
    expect([preStopOf(pod), pod.terminationGracePeriodSeconds]).toEqual([preStop, undefined]);
    expect(warn.mock.calls).toEqual([[expect.stringContaining('a deleted pod fails its job')]]);
    expect(() => podOf(type, { ...props, drainTimeoutMinutes: 5 })).toThrow('drainTimeoutMinutes has no effect');
    warn.mockRestore();
  });

  test.each([
    ['is cut short', { drainTimeoutMinutes: 5, template: { spec: { terminationGracePeriodSeconds: 60 } } }],
    ['drainTimeoutMinutes (-1)', { drainTimeoutMinutes: -1 }],
    ['drainTimeoutMinutes (1.5)', { drainTimeoutMinutes: 1.5 }],
  ])('refuses a timeout: %s', (text, props) => expect(() => podOf(type, props)).toThrow(text));
});

test.each([SCALE_SET, DEPLOYMENT])('a $pool on Windows does not wait, and refuses to be asked to', (type) => {
  const windows = { os: 'windows', image: 'own' };
  expect(JSON.stringify(podOf(type, windows))).not.toMatch(/preStop|terminationGrace/);
  expect(() => podOf(type, { ...windows, drainTimeoutMinutes: 5 })).toThrow('drainTimeoutMinutes (5) needs Linux');
});

test("a pool takes its controller's timeout, for its job pods too", () => {
  const props = { containerMode: ContainerMode.kubernetes() };
  const { runner, job } = addPool(SCALE_SET, props, { poolDefaults: { drainTimeoutMinutes: 10 } }).read();
  expect([runner, job].map(({ spec }) => spec.terminationGracePeriodSeconds)).toEqual([600, 600]);
});

test("the legacy controller's Docker waits as long as its runner", () => {
  const [, docker] = podOf(DEPLOYMENT, { containerMode: ContainerMode.dind(), drainTimeoutMinutes: 10 }).containers;
  expect([envOf(docker).RUNNER_GRACEFUL_STOP_TIMEOUT, docker.lifecycle]).toEqual(['600', undefined]);
});

describe('a sidecar', () => {
  const commandOf = (command: string[]) =>
    podOf(SCALE_SET, { template: { spec: { containers: [{ name: 'own', image: 'own', command }] } } }).containers[1]
      .command;

  test('keeps a command that can be expected to hear SIGTERM', () => {
    for (const command of [
      ['/proxy', '--port=1'],
      ['sh', '-c', 'exec /proxy'],
    ]) {
      expect(commandOf(command)).toEqual(command);
    }
  });

  test('that is a script is passed SIGTERM, and ends of it', async () => {
    const [program, ...args] = commandOf(['/bin/sh', '-c', 'echo up; while sleep 0.1; do :; done']);
    const child = spawn(program, args);
    await once(child.stdout, 'data');
    child.kill();
    expect([program, await once(child, 'exit')]).toEqual(['sh', [143, null]]);
  });
});
