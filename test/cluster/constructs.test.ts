import { Chart, Testing } from 'cdk8s';
import { Api } from './support/api';
import { APP_KEY, selfSigned } from './support/certificates';
import { createAll, setReady } from './support/helm-fleet';
import { endpoints, openCrd, secret, unserved } from './support/objects';
import { succeed, withManifests } from './support/run';
import * as lib from '../../src';
import * as kinds from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { FACTS } from '../../src/upstream';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();

function synth(build: (chart: Chart) => unknown) {
  const chart = Testing.chart();
  build(chart);
  return withManifests(scratch(), Testing.synth(chart).map(unserved));
}

describeWith(['cluster'], "the commands, on this library's constructs", () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const github = lib.GitHubScope.organization('acme');
  const auth = lib.GitHubAuth.token('ghp_a');
  const serving = selfSigned('DNS:legacy-webhook.system.svc');
  const app = secret('app', 'system', { github_app_id: '1', github_app_private_key: APP_KEY });
  let folder: string;

  test('apply installs all three controllers with their pools, and doctor finds nothing', async () => {
    await createAll(api, [
      reference(kinds.NAMESPACE, 'system'),
      ...FACTS.legacy.KINDS.map((kind) => openCrd(kind)),
      app,
      secret('serving', 'system', { 'tls.crt': serving.cert, 'tls.key': serving.key }),
      endpoints('legacy-webhook', 'system'),
    ]);
    await cluster.waitForCrds();
    folder = synth((chart) => {
      const [home, pool] = [
        { namespace: 'system', createNamespace: false },
        { namespace: 'ci', github },
      ];
      const webhookCertificate = lib.WebhookCertificate.fromSecret({ secretName: 'serving', caBundle: serving.cert });
      const teams = [{ namespace: 'ci', serviceAccounts: ['linux-runner'] }];
      const arc = new lib.ScaleSetController(chart, 'Arc', { namespace: 'system', replicas: 2, teams });
      const legacy = new lib.LegacyController(chart, 'Legacy', {
        includeCrds: false,
        ...home,
        watchNamespace: 'ci',
        auth,
        webhookCertificate,
      });
      const garo = new lib.GaroOperator(chart, 'Garo', {
        ...home,
        watchNamespaces: ['ci'],
        auth: lib.GitHubAuth.fromSecretName('app'),
      });
      const containerMode = lib.ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } });
      new lib.RunnerScaleSet(chart, 'Linux', {
        ...pool,
        controller: arc,
        auth,
        containerMode,
        caCertificate: lib.CaCertificate.fromPem(serving.cert),
      });
      new lib.RunnerDeployment(chart, 'Build', {
        ...pool,
        controller: legacy,
        scaling: lib.RunnerScaling.auto({ maxRunners: 2, percentageBusy: {} }),
      });
      new lib.RunnerSet(chart, 'Cached', { ...pool, controller: legacy, auth, containerMode });
      new lib.GaroRunnerPool(chart, 'Tools', { ...pool, controller: garo, maxRunners: 2 });
    });
    await succeed(cluster.env, ['apply', folder]);
    for (const deployment of await api.list(kinds.DEPLOYMENT)) await setReady(api, deployment);
    const { controllers, pools, findings } = JSON.parse((await succeed(cluster.env, ['doctor', '--json'])).stdout);
    expect(findings).toEqual([]);
    expect(controllers.map(({ type, version }: any) => `${type} ${version}`)).toEqual([
      'scale-set 0.14.2',
      'garo 0.11.1',
      'legacy 0.27.6',
    ]);
    expect(pools.map(({ controller }: any) => controller)).toEqual([
      'system/arc',
      'system/legacy',
      'system/legacy',
      'system/garo',
    ]);
  });

  test('a team with rights in its own namespace only can apply and delete a pool', async () => {
    const { status } = await api.post(reference(kinds.SERVICE_ACCOUNT, 'linux-runner', 'ci'), 'token', { spec: {} });
    const env = { ...cluster.env, KUBECONFIG: cluster.kubeconfigFor(status.token) };
    const own = synth((chart) => {
      const controller = lib.ScaleSetController.fromAttributes(chart, 'Arc', {
        version: '0.14.2',
        namespace: 'system',
        serviceAccountName: 'arc',
      });
      new lib.RunnerScaleSet(chart, 'Team', { controller, namespace: 'ci', github, auth });
    });
    const names = async () => (await api.list(kinds.SCALE_SET)).map(({ metadata }) => metadata.name);
    expect((await succeed(env, ['apply', own])).stderr).toContain('its version were not checked');
    expect(await names()).toEqual(['linux', 'team']);
    await succeed(env, ['delete', own, '--yes']);
    expect(await names()).toEqual(['linux']);
  });

  test('delete leaves only CRDs, namespaces and what it did not make', async () => {
    await succeed(cluster.env, ['delete', folder, '--yes']);
    const types = [
      ...kinds.POOL_KINDS,
      ...kinds.WEBHOOK_CONFIGURATIONS,
      kinds.AUTOSCALER,
      kinds.DEPLOYMENT,
      kinds.SECRET,
      kinds.SERVICE_ACCOUNT,
    ];
    const left = (await Promise.all(types.map((type) => api.list(type)))).flat();
    expect(left.map(({ metadata }) => metadata.name)).toEqual(['app', 'serving']);
    expect(await api.list(kinds.CRD)).toHaveLength(10);
  });
});
