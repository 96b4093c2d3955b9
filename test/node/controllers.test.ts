import { Chart } from 'cdk8s';
import { kubectl } from './support/cluster';
import { installCrds } from './support/crds';
import { useGate } from './support/gate';
import { AUTH, placedIn } from './support/pools';
import { Runner } from './support/runner';
import { useSite } from './support/servers';
import { describeWithUpstream, nextRunner, useFleet } from './support/upstream';
import {
  ContainerMode,
  DindOptions,
  GaroOperator,
  GaroRunnerPool,
  LegacyController,
  RunnerDeployment,
  RunnerDeploymentProps,
  RunnerScaleSet,
  ScaleSetController,
  WebhookCertificate,
} from '../../src';
import { selfSigned } from '../cluster/support/certificates';
import { eventually } from '../support/control-plane';

const RUN_CONTAINER = 'docker run -q --rm busybox echo ran';

/** The controller and its pool share the test's namespace. */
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
  };
}

describeWithUpstream(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'the scale-set controller', () => {
  const { fleet, namespace, gate, controllerProps, poolProps } = useStage('scale-set');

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
});

describeWithUpstream(['LEGACY_BINARY'], 'the legacy controller', () => {
  const { fleet, namespace, mirror, controllerProps, poolProps } = useStage('legacy');
  let caBundle: string;

  beforeEach(async () => {
    const { cert, key } = selfSigned(`DNS:arc-webhook.${namespace.name}.svc`);
    await namespace.add('Secret', 'serving', { stringData: { 'tls.crt': cert, 'tls.key': key } });
    caBundle = cert;
  });

  function apply(Pool: typeof RunnerDeployment, props: Partial<RunnerDeploymentProps> = {}) {
    return fleet.apply((chart: Chart) => {
      const controller = new LegacyController(chart, 'Arc', {
        ...controllerProps(),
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

  test('starts a runner that takes a job, with its hook, the MTU, and the mirrors in their order', async () => {
    const registryMirrors = [`${mirror.url}/`, 'https://b.test/', 'https://c.test/'];
    await apply(RunnerDeployment, poolProps({ mtu: 1280, registryMirrors }));
    const runner = await nextRunner(namespace);
    const job = runner.queue([
      'docker run -q --rm busybox cat /sys/class/net/eth0/mtu',
      "docker info -f '{{json .RegistryConfig.Mirrors}}'",
    ]);
    expect(await runner.outputsOf(job)).toEqual(['1280', JSON.stringify(registryMirrors)]);
    expect(job.log).toMatch(/^hooked$/m);
  });
});

describeWithUpstream(['GARO_BINARY'], 'the garo operator', () => {
  const { fleet, namespace, controllerProps, poolProps } = useStage('garo');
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
});
