import { App, Chart } from 'cdk8s';
import { BASICS, PEM, TOKEN } from './fixtures';
import { CaCertificate, ContainerMode, GitHubAuth, RunnerScaleSet, ScaleSetController } from '../../../src';
import { isLasting } from '../../../src/fleet/kinds';
import { officeHours } from '../../cluster/support/fleets';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';

const additionalRoleRules = [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['patch'] }];
const jobRules = [{ apiGroups: [''], resources: ['services'], resourceNames: ['shop'], verbs: ['delete'] }];

const DEFAULTS = {
  kubernetes: { containerMode: ContainerMode.kubernetes({ additionalRoleRules }) },
  novolume: { containerMode: ContainerMode.kubernetesNoVolume({ additionalRoleRules }) },
  everything: {
    containerMode: ContainerMode.kubernetes({ additionalRoleRules, jobPod: { env: { A: 'b' } } }),
    jobRules,
    auth: GitHubAuth.token(TOKEN),
    caCertificate: CaCertificate.fromPem(PEM),
    minRunnersSchedule: officeHours(['Mon']),
    networkIsolation: { apiServer: [{ cidr: '10.0.0.1' }] },
    blockDrains: true,
    jobStartedHook: 'true',
  },
};

describeWith(['cluster'], 'a team, with plain kubectl', () => {
  const cluster = useControlPlane();

  /** Installs a platform, and gives a way to apply a pool as its team. */
  async function teamOf(namespace: string, poolDefaults: object) {
    const app = new App();
    const platform = new Chart(app, 'Platform');
    const controller = new ScaleSetController(platform, namespace, {
      watchNamespace: namespace,
      teams: [{ namespace, users: ['member'] }],
      poolDefaults: { auth: BASICS.auth, github: BASICS.github, ...poolDefaults },
    });
    cluster.apply(platform.toJson().filter(isLasting));
    await cluster.waitForCrds();
    cluster.apply(platform.toJson());
    return (id: string, props = {}) => {
      const chart = new Chart(app, id);
      new RunnerScaleSet(chart, id, { controller, runsOn: `${namespace}-${id}`, ...props });
      return cluster.tryKubectl(['apply', '--as=member', '-f', '-'], chart.toJson());
    };
  }

  test.each(Object.entries(DEFAULTS))('applies a pool with the defaults "%s"', async (namespace, poolDefaults) => {
    const apply = await teamOf(namespace, poolDefaults);
    expect(apply('Build')).toMatchObject({ status: 0, stderr: '' });
    expect(cluster.get('role', 'build-runner', '-n', namespace).rules).toContainEqual(additionalRoleRules[0]);
  });

  test('cannot grant a right that the platform did not give', async () => {
    const apply = await teamOf('modest', { containerMode: ContainerMode.kubernetes() });
    expect(apply('Build', { containerModeOptions: { additionalRoleRules } }).stderr).toContain('not currently held');
  });
});
