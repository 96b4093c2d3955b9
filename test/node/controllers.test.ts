import { BUILDKIT_VARIABLES, TestBuildCache } from './support/build-cache';
import { kubectl } from './support/cluster';
import { installCrds } from './support/crds';
import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { AUTH, placedIn } from './support/pools';
import { Runner } from './support/runner';
import { useSite } from './support/servers';
import { describeWithUpstream, nextRunner, useFleet } from './support/upstream';
import { addWorkVolume } from './support/volumes';
import {
  ContainerMode,
  DindOptions,
  GaroOperator,
  GaroRunnerPool,
  LegacyController,
  RunnerDeployment,
  RunnerDeploymentProps,
  RunnerScaleSet,
  RunnerSet,
  ScaleSetController,
  WebhookCertificate,
} from '../../src';
import { selfSigned } from '../cluster/support/certificates';
import { eventually } from '../support/control-plane';

const RUN_CONTAINER = 'docker run -q --rm busybox echo ran';

/** By default, the controller and its pool share the test's namespace. */
function useStage(group: 'scale-set' | 'legacy' | 'garo') {
  const [{ fleet, namespace }, mirror, gate] = [useFleet(), useSite('mirror.public.test'), useGate()];
  beforeAll(() => installCrds(group));
  return {
    fleet,
    namespace,
    mirror,
    gate,
    controllerProps: () => ({ namespace: namespace.name, includeCrds: false }),
    poolProps: (options?: DindOptions) => ({
      ...placedIn(namespace),
      containerMode: ContainerMode.dind({ registryMirrors: [mirror.url], ...options }),
      jobStartedHook: 'echo hooked',
    }),
    /** Runs a job that needs Docker after this has befallen its pod. */
    outlives: async (runner: Runner, blow: () => Promise<unknown>, job = runner.queue([gate.step, RUN_CONTAINER])) => {
      expect(await gate.survive(runner, job, () => blow().then(() => runner.isStopping()))).toEqual(['', 'ran']);
    },
  };
}

describeWithUpstream(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'the scale-set controller', () => {
  const { fleet, namespace, gate, controllerProps, poolProps, outlives } = useStage('scale-set');

  beforeEach(async () => {
    await fleet.apply((chart) => {
      const controller = new ScaleSetController(chart, 'Arc', controllerProps());
      new RunnerScaleSet(chart, 'Linux', { ...poolProps(), controller, auth: AUTH });
    });
    await eventually('the scale set', () => namespace.github.scaleSets[0]);
  });

  test('starts a runner for each job, and is told which job that runner has', async () => {
    const job = namespace.github.queue('linux', { steps: [gate.step, RUN_CONTAINER] });
    const runner = await nextRunner(namespace);
    const itsJob = () =>
      kubectl(['get', 'ephemeralrunner', runner.name, '-n', namespace.name, '-o=jsonpath={.status.jobId}']);
    const outputs = await gate.pass(runner, job, async () => {
      expect(namespace.github.runners).toMatchObject([{ name: runner.name, busy: true }]);
      expect(await runner.until('its job', itsJob)).toBe(job.id);
    });
    expect(outputs).toEqual(['', 'ran']);
    expect(job.log).toMatch(/^hooked$/m);
    await runner.goes();

    const nextJob = namespace.github.queue('linux', { steps: ['echo next'] });
    expect(await (await nextRunner(namespace, runner)).outputsOf(nextJob)).toEqual(['next']);
  });

  test('a busy runner outlives its eviction', async () => {
    const job = namespace.github.queue('linux', { steps: [gate.step, RUN_CONTAINER] });
    const runner = await nextRunner(namespace);
    await outlives(runner, () => runner.evict(), job);
    await runner.goes();
  });
});

describeWithUpstream(['LEGACY_BINARY'], 'the legacy controller', () => {
  const { fleet, namespace, mirror, gate, controllerProps, poolProps, outlives } = useStage('legacy');
  // Runners in Kubernetes mode may not share the controller's namespace.
  const system = useNamespace();
  let caBundle: string;

  beforeEach(async () => {
    const { cert, key } = selfSigned(`DNS:arc-webhook.${system.name}.svc`);
    await system.add('Secret', 'serving', { stringData: { 'tls.crt': cert, 'tls.key': key } });
    caBundle = cert;
  });

  function apply(Pool: typeof RunnerDeployment | typeof RunnerSet, props: Partial<RunnerDeploymentProps> = {}) {
    return fleet.apply((chart) => {
      const controller = new LegacyController(chart, 'Arc', {
        ...controllerProps(),
        namespace: system.name,
        // Its webhooks must leave other tests' pods alone.
        watchNamespace: namespace.name,
        serverUrl: namespace.github.url,
        auth: AUTH,
        webhookCertificate: WebhookCertificate.fromSecret({ secretName: 'serving', caBundle }),
        // There is no stand-in for kube-rbac-proxy.
        metrics: { proxy: false },
      });
      // The image's own wait after SIGTERM, which by default would outlast the gate.
      const env = { RUNNER_GRACEFUL_STOP_TIMEOUT: '1' };
      new Pool(chart, 'Linux', { ...poolProps(), controller, env, ...props });
    });
  }

  test('starts a runner that takes a job, with its hook, the MTU, and the mirrors in their order; an idle one goes', async () => {
    const registryMirrors = [`${mirror.url}/`, 'https://b.test/', 'https://c.test/'];
    await apply(RunnerDeployment, poolProps({ mtu: 1280, registryMirrors }));
    const runner = await nextRunner(namespace);
    const job = runner.queue([
      'docker run -q --rm busybox cat /sys/class/net/eth0/mtu',
      "docker info -f '{{json .RegistryConfig.Mirrors}}'",
    ]);
    expect(await runner.outputsOf(job)).toEqual(['1280', JSON.stringify(registryMirrors)]);
    expect(job.log).toMatch(/^hooked$/m);

    const idle = await nextRunner(namespace, runner);
    await idle.evict();
    await idle.goes();
  });

  describeWithUpstream(BUILDKIT_VARIABLES, 'with a build cache', () => {
    test.each([
      ['a RunnerDeployment with Docker', RunnerDeployment, {}],
      ['a RunnerSet without', RunnerSet, { containerMode: ContainerMode.none() }],
    ])('%s builds there, though its image has no buildx', async (_, Pool, props) => {
      const cache = await new TestBuildCache(namespace, { registryMirrors: [mirror.url] }).start();
      await apply(Pool, { buildCache: cache.construct, ...props });
      const build = `printf 'FROM busybox\\nRUN cat /proc/1/comm >/where' | docker build -q -o . - >/dev/null; cat where`;
      expect(await (await nextRunner(namespace)).run([build])).toEqual(['rootlesskit']);
    });
  });

  describeWithUpstream(['K8S_HOOK'], 'in Kubernetes mode', () => {
    test("a job outlives the eviction of its pod and its runner's", async () => {
      await Promise.all([addWorkVolume(), addWorkVolume()]);
      const containerMode = ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'local' } });
      await apply(RunnerDeployment, { containerMode });
      const runner = await nextRunner(namespace);
      const job = runner.queue({ container: 'debian', steps: [gate.step, 'hostname'] });
      const drain = () => Promise.all([runner.jobPod.evict(), runner.evict()]);
      expect(await gate.survive(runner, job, drain)).toEqual(['', runner.jobPod.name]);
      await runner.goes();
    });
  });

  test('a busy runner outlives its eviction', async () => {
    await apply(RunnerDeployment);
    const runner = await nextRunner(namespace);
    await outlives(runner, () => runner.evict());
    await runner.goes();
  });

  test('a busy runner outlives its RunnerDeployment', async () => {
    await apply(RunnerDeployment);
    const runner = await nextRunner(namespace);
    await outlives(runner, () => kubectl(['delete', 'runnerdeployment/linux', '-n', namespace.name, '--wait=false']));
    await runner.goes();
  });

  test("a busy runner outlives its RunnerSet's new image", async () => {
    await apply(RunnerSet);
    const runner = await nextRunner(namespace);
    await outlives(runner, () => apply(RunnerSet, { image: 'summerwind/actions-runner:new' }));
    await runner.goes();
  });
});

describeWithUpstream(['GARO_BINARY'], 'the garo operator', () => {
  const { fleet, namespace, controllerProps, poolProps, outlives } = useStage('garo');
  let runner: Runner;

  beforeEach(async () => {
    await fleet.apply((chart) => {
      const controller = new GaroOperator(chart, 'Garo', { ...controllerProps(), serverUrl: namespace.github.url });
      const pool = { controller, auth: AUTH, maxRunners: 1, reconciliationPeriod: '2s' };
      new GaroRunnerPool(chart, 'Linux', { ...poolProps(), ...pool });
    });
    runner = await nextRunner(namespace);
  });

  test('starts a runner that takes a job, with its hook and Docker', async () => {
    const job = runner.queue([RUN_CONTAINER]);
    expect(await runner.outputsOf(job)).toEqual(['ran']);
    expect(job.log).toMatch(/^hooked$/m);
  });

  test('a busy runner outlives its eviction', async () => {
    await outlives(runner, () => runner.evict());
    await runner.goes();
  });

  test('a busy runner outlives `actions-runners delete`, which ends after the job', async () => {
    let deleting: Promise<void> | undefined;
    await outlives(runner, async () => void (deleting = fleet.delete()));
    await deleting;
    expect(await runner.read()).toBeUndefined();
    expect(namespace.github.runners).toEqual([]);
  });
});
