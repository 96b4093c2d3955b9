import { addPool, DEPLOYMENT, KINDS, SCALE_SET, statedPod } from './pools';
import { ContainerMode, RunnerScaleSet } from '../../../src';
import { BASICS, envOf, find, synthController, withRunner } from '../scale-set/fixtures';

function podOf(type, props) {
  const { metadata, spec } = addPool(type, props).read().runner;
  const containers = [...(spec.initContainers ?? []), ...statedPod(type, spec).containers];
  const runner = containers.find(({ name }) => name === 'runner');
  const daemon = containers.find(({ name }) => ['dind', 'docker'].includes(name));
  const volumeAt = (container, path) =>
    spec.volumes.find(({ name }) => name === container.volumeMounts.find((one) => one.mountPath === path).name);
  const fileAt = (container, path) =>
    metadata.annotations[/'(.*)'/.exec(volumeAt(container, path).downwardAPI.items[0].fieldRef.fieldPath)![1]];
  return { spec, runner, daemon, volumeAt, fileAt };
}

describe.each(KINDS)('a $pool', (type) => {
  test("gives the runner its hooks as they were written, but for an editor's marks", () => {
    const { runner, fileAt } = podOf(type, { jobStartedHook: '\uFEFFecho "$(id)" $$\r\n', jobCompletedHook: 'true' });
    const env = envOf(runner);
    expect(fileAt(runner, env.ACTIONS_RUNNER_HOOK_JOB_STARTED)).toBe('#!/bin/bash -e\necho "$(id)" $$\n');
    expect(fileAt(runner, env.ACTIONS_RUNNER_HOOK_JOB_COMPLETED)).toBe('#!/bin/bash -e\ntrue');
  });

  test.each([
    ['#!/usr/bin/env python3\r\nprint(1)\r\n', '#!/usr/bin/env python3\nprint(1)\n'],
    ['\n  #!/usr/bin/perl\nprint 1', '#!/usr/bin/perl\nprint 1'],
    ['#!/usr/bin/env bash\nfalse', '#!/usr/bin/env bash\nset -e\nfalse'],
    ['#!/bin/sh -x\nfalse', '#!/bin/sh -x\nset -e\nfalse'],
  ])('executes a hook that names its program: %j', (jobStartedHook, program) => {
    const { runner, fileAt } = podOf(type, { jobStartedHook });
    const [, path] = /^exec (\S+)/m.exec(fileAt(runner, envOf(runner).ACTIONS_RUNNER_HOOK_JOB_STARTED))!;
    expect(fileAt(runner, path)).toBe(program);
  });

  test('refuses a hook that is too large, or that a variable would displace', () => {
    expect(() => podOf(type, { jobStartedHook: 'é'.repeat(40_000) })).toThrow('jobStartedHook is larger than 64 KiB');
    const env = { ACTIONS_RUNNER_HOOK_JOB_COMPLETED: '/own.sh' };
    expect(() => podOf(type, { jobCompletedHook: 'true', env })).toThrow('jobCompletedHook would not run');
  });

  test("has a claim each for the work folder and Docker's storage", () => {
    const storageVolumeClaim = { storageClassName: 'fast', resources: { requests: { storage: '80Gi' } } };
    const containerMode = ContainerMode.dind({ workVolumeClaim: {}, storageVolumeClaim });
    const { spec, daemon, volumeAt } = podOf(type, { containerMode });
    const claimIn = (volume) => volume.ephemeral.volumeClaimTemplate.spec;
    const accessModes = ['ReadWriteOnce'];
    expect(claimIn(volumeAt(daemon, '/var/lib/docker'))).toEqual({ ...storageVolumeClaim, accessModes });
    expect(claimIn(spec.volumes.find(({ name }) => name.endsWith('work')))).toEqual({
      accessModes,
      resources: { requests: { storage: '10Gi' } },
    });
    expect(spec.securityContext.fsGroup).toBeGreaterThan(0);
  });

  test("runs a rootless daemon as the runner's user", () => {
    const own = withRunner({ image: 'mine', securityContext: { runAsUser: 1234 } });
    const { daemon, fileAt } = podOf(type, { containerMode: ContainerMode.dind({ rootless: true }), ...own });
    expect(daemon).toMatchObject({ image: 'docker:dind-rootless', securityContext: { runAsUser: 1234 } });
    expect(fileAt(daemon, '/etc/passwd')).toContain('\nrootless:x:1234:1234:');
  });
});

test("a pool takes its controller's hooks, and can turn one off", () => {
  const { chart, controller } = synthController({ poolDefaults: { jobStartedHook: 'a', jobCompletedHook: 'b' } });
  new RunnerScaleSet(chart, 'Linux', { controller, ...BASICS, jobCompletedHook: '' });
  const [runner] = find(chart.toJson(), 'AutoscalingRunnerSet').spec.template.spec.containers;
  expect(Object.keys(envOf(runner))).toEqual(['ACTIONS_RUNNER_HOOK_JOB_STARTED', 'RUNNER_MANUALLY_TRAP_SIG']);
});

test('a Windows pool refuses a hook', () => {
  expect(() => podOf(SCALE_SET, { os: 'windows', image: 'mine', jobStartedHook: 'a' })).toThrow('needs Linux');
});

test.each([
  [undefined, 1001],
  ['summerwind/actions-runner:ubuntu-22.04', 1001],
  ['summerwind/actions-runner:ubuntu-20.04', 1000],
])('a rootless daemon beside the legacy image %s runs as user %i', (image, user) => {
  const { daemon } = podOf(DEPLOYMENT, { image, containerMode: ContainerMode.dind({ rootless: true }) });
  expect(daemon.securityContext.runAsUser).toBe(user);
});

test('a volume with no source is refused from Python, where jsii may have dropped it', () => {
  const props = { template: { spec: { volumes: [{ name: 'cache' }] } } };
  expect(podOf(SCALE_SET, props).spec.volumes).toEqual([{ name: 'cache' }]);
  const agent = jest.replaceProperty(process, 'env', { ...process.env, JSII_AGENT: 'Python/3.11.7' });
  expect(() => podOf(SCALE_SET, props)).toThrow('has no source; write it as k8s.Volume');
  agent.restore();
});
