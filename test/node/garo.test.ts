import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { ContainerMode } from '../../src';

const [namespace, gate] = [useNamespace(), useGate()];

const READ_EVERY_PROCESS = "env; cat /proc/[0-9]*/{environ,cmdline} 2>/dev/null | tr '\\0' '\\n'";

test('a job cannot find the registration token, even while its pod is stopping', async () => {
  const runner = await namespace.startGaroRunner({ containerMode: ContainerMode.dind() });
  const job = runner.queue([READ_EVERY_PROCESS, gate.step, READ_EVERY_PROCESS]);
  const [before, , whileStopping] = await gate.survive(runner, job, () => runner.evict());
  const [token] = namespace.github.registrations.keys();
  for (const seen of [before, whileStopping]) {
    expect(seen).toMatch(/Runner\.Listener$/m);
    expect(seen).not.toMatch(/^RUNNER_TOKEN=/m);
    expect(seen).not.toContain(token);
  }
});

test('a runner registers with its labels, and takes one job after another', async () => {
  const runner = await namespace.startGaroRunner({ runnerLabels: ['large', 'ssd'] });
  for (const label of ['large', 'ssd']) {
    const job = namespace.github.queue(label, { steps: ['echo "$RUNNER_NAME"'] });
    expect(await runner.outputsOf(job)).toEqual([runner.name]);
  }
});

test("the image of garo's authors starts by its own entry point", async () => {
  const runner = await namespace.startGaroRunner({ image: 'quay.io/evryfs/github-actions-runner:master' });
  expect(await runner.run(['echo ran'])).toEqual(['ran']);
});
