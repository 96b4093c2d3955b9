import { describeWithBinaries, useStage } from './support/stage';
import {
  ContainerMode,
  GaroOperator,
  GaroRunnerPool,
  GitHubAuth,
  GitHubScope,
  LegacyController,
  RunnerDeployment,
  RunnerScaleSet,
  RunnerSet,
  ScaleSetController,
  WebhookCertificate,
} from '../../src';
import { Fleet } from '../../src/fleet/fleet';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { selfSigned } from '../cluster/support/certificates';
import { secret } from '../cluster/support/objects';
import { cli, findingsOf } from '../cluster/support/run';

const BINARIES = ['ARC_BINARY', 'ARC_LISTENER_BINARY', 'LEGACY_BINARY', 'GARO_BINARY'] as const;
const QUOTA = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'none', namespace: 'quota' } };

describeWithBinaries([...BINARIES], 'doctor and apply --wait, with all three controllers', () => {
  let isBroken = false;
  const stage = useStage({
    keepsDanglingListeners: true,
    crashOf: ({ metadata }) =>
      isBroken && metadata.namespace === 'exits' ? 'no such file; token ghp_first\n' : undefined,
    onRunner: ({ RUNNER_TOKEN }, name) => RUNNER_TOKEN && github.register('orgs/acme', name, RUNNER_TOKEN),
  });
  const { api, github } = stage;
  let folder: string;
  let teamEnv: NodeJS.ProcessEnv;

  const removePods = async (namespace: string) => {
    for (const pod of await api.list(kinds.POD, namespace)) await api.delete(pod);
  };
  /** Waits until doctor has shown each of these, as `code subject: cause evidence`. */
  async function shows(env: NodeJS.ProcessEnv, args: string[], wanted: RegExp[]) {
    const seen = new Set<string>();
    await stage.until('the findings', async () => {
      for (const { code, subject, cause, evidence = [] } of await findingsOf(env, ...args)) {
        seen.add(`${code} ${subject}: ${cause} ${evidence.join(' ')}`);
      }
      const absent = wanted.filter((pattern) => ![...seen].some((line) => pattern.test(line)));
      if (absent.length) throw new Error(`${absent.join('\n')}\nis not among\n${[...seen].join('\n')}`);
      return true;
    });
    expect([...seen].join()).not.toContain('ghp_first');
  }

  test('apply --wait ends when each pool has a runner, and then there is no finding', async () => {
    const { cert, key } = selfSigned('DNS:legacy-webhook.legacy.svc');
    await api.create(reference(kinds.NAMESPACE, 'legacy'));
    await api.create(secret('serving', 'legacy', { 'tls.crt': cert, 'tls.key': key }));
    const [serverUrl, auth] = [github.url, GitHubAuth.token('ghp_first')];
    const common = { github: GitHubScope.organization('acme', { serverUrl }), image: 'runner:1' };
    folder = stage.synth((chart) => {
      const teams = [{ namespace: 'quota', serviceAccounts: ['default'] }];
      const arc = new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci', 'exits'], teams });
      const scaleSet = { ...common, controller: arc, auth, minRunners: 1 };
      const containerMode = ContainerMode.kubernetes();
      new RunnerScaleSet(chart, 'Hooks', { ...scaleSet, namespace: 'ci', maxRunners: 1, containerMode });
      const webhookCertificate = WebhookCertificate.fromSecret({ secretName: 'serving', caBundle: cert });
      const legacyProps = {
        name: 'legacy',
        namespace: 'legacy',
        syncPeriod: '5s',
        serverUrl,
        auth,
        webhookCertificate,
      };
      const legacy = { ...common, controller: new LegacyController(chart, 'Legacy', legacyProps) };
      const garo = { ...common, controller: new GaroOperator(chart, 'Garo', { namespace: 'garo', serverUrl }), auth };
      for (const namespace of ['exits', 'quota']) {
        new RunnerScaleSet(chart, `arc-${namespace}`, { ...scaleSet, namespace });
        new RunnerDeployment(chart, `legacy-${namespace}`, { ...legacy, namespace });
        new GaroRunnerPool(chart, `garo-${namespace}`, {
          ...garo,
          namespace,
          maxRunners: 2,
          reconciliationPeriod: '3s',
        });
      }
      new RunnerSet(chart, 'set-quota', { ...legacy, namespace: 'quota' });
    });
    expect((await stage.run('apply', folder, '--wait')).stderr).toContain('Every pool can take a job.');
    expect((await Promise.all(['ci', 'exits', 'quota'].map(stage.pods))).map(({ length }) => length)).toEqual([
      1, 3, 4,
    ]);

    const { findings, notes } = JSON.parse((await stage.run('doctor', '--json', '--github')).stdout);
    expect(findings).toEqual([]);
    expect(notes).toMatchObject([{ code: 'pool-full', subject: 'AutoscalingRunnerSet ci/hooks' }]);
  });

  test('the legacy pods are as the model predicts them', async () => {
    const pools = await Promise.all([kinds.RUNNER_DEPLOYMENT, kinds.RUNNER_SET].map((kind) => api.list(kind, 'quota')));
    const fleet = new Fleet([...pools.flat(), ...(await api.list(kinds.DEPLOYMENT))]);
    const pods = await stage.pods('quota');
    const outline = ({ containers, volumes }: any) => ({
      containers: containers
        .map(({ name, image, securityContext }) => [name, image, !!securityContext?.privileged])
        .sort(),
      volumes: volumes
        .map(({ name }) => name)
        .filter((name) => !name.startsWith('kube-api-access'))
        .sort(),
    });
    expect(fleet.pools).toHaveLength(2);
    for (const pool of fleet.pools) {
      const made = pods.find(({ metadata }) => metadata.labels[kinds.nameLabelOf(pool)] === pool.metadata.name);
      expect(outline(fleet.podsOf(pool)[0].spec)).toEqual(outline(made.spec));
    }
  });

  test("a team's own Role gives a clean result", async () => {
    const { status } = await api.post(reference(kinds.SERVICE_ACCOUNT, 'default', 'quota'), 'token', { spec: {} });
    teamEnv = { ...stage.env(), KUBECONFIG: stage.cluster.kubeconfigFor(status.token) };
    stage.cluster.kubectl([
      '--kubeconfig',
      teamEnv.KUBECONFIG!,
      'config',
      'set-context',
      '--current',
      '--namespace=quota',
    ]);
    expect(await cli(teamEnv, ['doctor'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/arc-quota[^]*Note \[controller-unseen\][^]*No findings\.\n$/),
    });
  });

  test('exiting runners, a full quota, a dangling listener and hooks without rights are each named', async () => {
    isBroken = true;
    await api.create({ ...QUOTA, spec: { hard: { pods: '0' } } });
    await Promise.all(['exits', 'quota'].map(removePods));
    const binding = (await api.list(kinds.ROLE_BINDING, 'ci')).find(
      ({ subjects }) => subjects[0].name === 'hooks-runner',
    );
    await api.patch(binding, { subjects: [] });
    const listener = (await api.list(kinds.LISTENER)).find(({ spec }) => spec.autoscalingRunnerSetName === 'hooks');
    await api.patch(listener, { spec: { ephemeralRunnerSetName: 'hooks-gone' } });

    await shows(
      stage.env(),
      [],
      [
        /^runner-exits AutoscalingRunnerSet exits\/.*Pod arc-systems\/.*container failed: exitCode 1/,
        /^runner-exits RunnerDeployment exits\/.*status 1/,
        /^runner-exits GithubActionRunner exits\/.*status 1.*no such file; token \*\*\*/,
        /^pod-refused AutoscalingRunnerSet quota\/.*exceeded quota: none.*Pod arc-systems\/.*exceeded quota/,
        /^pod-refused RunnerDeployment quota\/.*exceeded quota: none.*Pod legacy\/.*exceeded quota/,
        /^pod-refused RunnerSet quota\/.*Event of StatefulSet .*exceeded quota/,
        /^pool-failing GithubActionRunner quota\/.*exceeded quota/,
        /^hook-rights AutoscalingRunnerSet ci\/hooks.*may not create/,
        /^listener-dangling AutoscalingRunnerSet ci\/hooks.*Pod arc-systems\/hooks.*"hooks-gone" not found/,
      ],
    );
    await shows(teamEnv, ['-n', 'quota'], [/^pod-refused AutoscalingRunnerSet quota\/.*exceeded quota/]);
  });

  test('apply --wait replaces the listener, and ends with the findings of the pools that still wait', async () => {
    const { status, stdout, stderr } = await cli(stage.env(), ['apply', folder, '--wait', '--timeout=45s']);
    expect(stderr).toMatch(/Replacing AutoscalingListener arc-systems\/hooks[^]*error: everything is applied, but/);
    expect(stdout).toContain('[pod-refused] AutoscalingRunnerSet quota/arc-quota');
    expect(stdout).not.toMatch(/^\[.*ci\/hooks/m);
    expect(status).toBe(1);
  });

  test('each finding clears once its cause is gone', async () => {
    isBroken = false;
    await api.delete(QUOTA);
    // These are tried again after ever longer pauses, or when they change. The operator heeds only its pool's spec.
    await api.patch((await api.list(kinds.STATEFUL_SET, 'quota'))[0], { metadata: { annotations: { retry: 'now' } } });
    await api.patch((await api.list(kinds.GARO_POOL, 'quota'))[0], { spec: { maxRunners: 3 } });
    await removePods('exits');
    await stage.run('apply', folder, '--wait');
    await stage.isHealthy();
  });

  test("GitHub's refusals are quoted for a runner without a pod, and for a listener that does not stay up", async () => {
    github.intercept = ({ path }) =>
      /\/(generatejitconfig|sessions)$/.test(path) ? [403, { message: 'out of order' }] : undefined;
    const [runner] = await api.list(kinds.EPHEMERAL_RUNNER, 'ci');
    await api.delete(runner);
    await api.delete((await stage.pods('arc-systems')).find(({ metadata }) => metadata.name.startsWith('hooks')));
    await shows(
      stage.env(),
      ['-n', 'ci'],
      [
        /^pod-missing AutoscalingRunnerSet ci\/hooks.*out of order/,
        /^pod-failing AutoscalingRunnerSet ci\/hooks.*listener.*out of order/,
      ],
    );
    github.intercept = undefined;
    await stage.isHealthy();
  });
});
