import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startJob } from './support/busy-runner';
import { describeWithBinaries, useStage } from './support/stage';
import { SCALE_SET } from '../../src/fleet/kinds';
import { cli, paste, planAgainstCluster } from '../cluster/support/run';
import { shimKubectl } from '../cluster/support/shim';
import { ROOT, useScratch } from '../support/paths';

const scratch = useScratch();
const POOLS = Array.from({ length: 10 }, (_, index) => ({ name: `pool${index}`, namespace: `team${index % 3}` }));
const VARIETY = [
  {},
  { containerMode: { type: 'dind' } },
  { containerMode: { type: 'kubernetes-novolume' } },
  { runnerScaleSetName: 'big_linux', runnerGroup: 'shop', maxRunners: 7 },
  { githubConfigSecret: 'own' },
];

describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY', 'HELM_BINARY', 'ARC_CHARTS'], 'moving in from Helm', () => {
  const stage = useStage();
  const { api, cluster, github } = stage;

  function install(release: string, namespace: string, chart: string, values: object) {
    const args = [
      'install',
      release,
      join(process.env.ARC_CHARTS!, chart),
      '-n',
      namespace,
      '--create-namespace',
      '-f-',
    ];
    execFileSync(process.env.HELM_BINARY!, args, {
      env: { ...cluster.env, HOME: scratch() },
      input: JSON.stringify(values),
    });
  }

  test('ten pools are imported from the cluster and taken over, and keep their ids and a busy runner', async () => {
    install('ci', 'platform', 'gha-runner-scale-set-controller', { flags: { logLevel: 'info' } });
    await cluster.waitForCrds();
    for (const [index, { name, namespace }] of POOLS.entries()) {
      install(name, namespace, 'gha-runner-scale-set', {
        githubConfigUrl: `${github.url}/acme`,
        githubConfigSecret: { github_token: 'ghp_first' },
        minRunners: index ? 0 : 1,
        template: { spec: { containers: [{ name: 'runner', image: name, command: ['/home/runner/run.sh'] }] } },
        ...VARIETY[index % VARIETY.length],
        ...(index > 4 && { runnerScaleSetName: undefined }),
      });
      cluster.tryKubectl([
        'create',
        'secret',
        'generic',
        'own',
        '-n',
        namespace,
        '--from-literal=github_token=ghp_first',
      ]);
    }
    const finishJob = await startJob(stage, 'pool0', 'team0');
    await stage.until('ten listeners', async () => (await stage.pods('platform')).length === 11);
    const identities = async () => ({
      inGitHub: github.scaleSets.map(({ id, name }) => [id, name]),
      pools: (await api.list(SCALE_SET)).map(({ metadata }) => [
        metadata.uid,
        metadata.annotations['runner-scale-set-id'],
      ]),
    });
    const before = await identities();
    expect(before.inGitHub).toHaveLength(10);

    const shim = shimKubectl(cluster);
    const imported = await cli(shim.env, ['import', '--from-cluster']);
    expect(imported).toMatchObject({ status: 0, stdout: expect.not.stringContaining('ghp_first') });
    expect(shim.calls().filter((call) => !call.startsWith('get --raw') || call.includes('secrets'))).toEqual([]);
    const project = scratch();
    mkdirSync(join(project, 'node_modules'));
    symlinkSync(ROOT, join(project, 'node_modules', 'cdk8s-actions-runners'));
    symlinkSync(join(ROOT, 'node_modules', 'cdk8s'), join(project, 'node_modules', 'cdk8s'));
    writeFileSync(join(project, 'main.ts'), imported.stdout);
    execFileSync(join(ROOT, 'node_modules', '.bin', 'tsx'), ['main.ts'], { cwd: project });
    const folder = join(project, 'dist');

    const plan = await planAgainstCluster(stage.env(), folder);
    expect(plan).toMatchObject({ status: 0, unsafe: [] });
    expect(plan.pools.filter(({ effect }) => ['create', 'delete'].includes(effect))).toEqual([]);
    expect(JSON.stringify(plan.crds)).not.toMatch(/break/i);
    await stage.run('apply', folder, '--wait');
    await paste(
      stage.env(),
      ['platform', 'team0', 'team1', 'team2'].map(
        (name) => `kubectl delete secret --namespace ${name} --selector owner=helm`,
      ),
    );

    await stage.isHealthy();
    expect(await identities()).toEqual(before);
    await finishJob();
    expect((await stage.run('plan', folder)).stdout).toContain('No changes.');
  });
});
