import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { describeWithBinaries, useStage } from './support/stage';
import {
  CaCertificate,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  RunnerScaleSetProps,
  ScaleSetController,
} from '../../src';
import { CONFIG_MAP, EPHEMERAL_RUNNER, EPHEMERAL_RUNNER_SET, SECRET } from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { toYamlStream } from '../../src/manifests';
import { secret } from '../cluster/support/objects';
import { prune } from '../support/pruning';

describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY'], 'a busy runner of a pool with a private CA', () => {
  const stage = useStage({ distrustsGitHub: true });
  const { api, cluster, github } = stage;
  const addController = (chart: Chart) => new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] });

  beforeAll(() => stage.run('apply', stage.synth(addController)));

  function apply(name: string, props: Partial<RunnerScaleSetProps> = {}) {
    const app = new App();
    const controller = addController(new Chart(app, 'Platform'));
    const chart = new Chart(app, 'Pools');
    const { apiObject } = new RunnerScaleSet(chart, name, {
      controller,
      namespace: 'ci',
      github: GitHubScope.organization('acme', { serverUrl: github.url }),
      auth: GitHubAuth.token('ghp_first'),
      caCertificate: CaCertificate.fromPem(github.certificate.cert),
      image: name,
      minRunners: 1,
      ...props,
    });
    const objects = chart.toJson();
    const file = join(cluster.directory, `${name}.yaml`);
    writeFileSync(file, toYamlStream(objects));
    cluster.apply(objects);
    return { objects, file, pool: apiObject.toJson() };
  }

  async function startJob(name: string) {
    const pod = await stage.until('a runner', async () =>
      (await stage.pods('ci')).find(({ spec }) => spec.containers[0].image === name),
    );
    github.runners.find((runner) => runner.name === pod.metadata.name)!.busy = true;
    await api.setStatus({ ...pod, ...EPHEMERAL_RUNNER }, { jobRequestId: 1, jobId: 'job' });
    return pod;
  }

  /** Waits until GitHub has refused to remove the runner, and lets its job end if its pod is untouched. */
  async function finishAfterRefusal(pod: any) {
    const { id } = github.runners.find(({ name }) => name === pod.metadata.name)!;
    await stage.until('the controller to try the runner', () =>
      github.calls.some(({ method, path }) => method === 'DELETE' && path.endsWith(`/agents/${id}`)),
    );
    expect((await stage.pods('ci')).map(({ metadata }) => metadata.uid)).toContain(pod.metadata.uid);
    await stage.finishJob(pod.metadata.name, 'ci');
  }

  /** Gives the kinds of the objects that are left once the pool has gone. */
  async function leftOf({ objects, pool }: ReturnType<typeof apply>) {
    await stage.until('the pool to go', async () => !(await api.get(pool)));
    expect(github.scaleSets.map(({ name }) => name)).not.toContain(pool.metadata.name);
    return (await Promise.all(objects.map((object) => api.get(object)))).flatMap((live) => live?.kind ?? []);
  }

  const WAYS: [string, (applied: ReturnType<typeof apply>) => Promise<unknown>, string[]][] = [
    ['delete', ({ file }) => stage.run('delete', file, '--yes'), []],
    ['kubectl', async ({ file }) => cluster.tryKubectl(['delete', '--wait=false', '-f', file]), [CONFIG_MAP.kind]],
    ['flux', ({ objects }) => prune(api, 'Flux', objects, []), [CONFIG_MAP.kind]],
    ['argo', ({ objects }) => prune(api, 'Argo CD', objects, []), [CONFIG_MAP.kind]],
  ];

  test.each(WAYS)('outlives deletion by %s, which then ends', async (name, remove, left) => {
    const applied = apply(name);
    const pod = await startJob(name);
    await stage.until('the guards', () => cluster.tryKubectl(['delete', 'namespace/ci', '--dry-run=server']).status);
    await Promise.all([remove(applied), finishAfterRefusal(pod)]);
    expect(await leftOf(applied)).toEqual(left);
  });

  test("outlives a move to the user's Secret, and is then removed with the earlier one", async () => {
    const before = apply('moved');
    const pod = await startJob('moved');
    await api.create(secret('own', 'ci', { github_token: 'ghp_first' }));
    const after = apply('moved', { auth: GitHubAuth.fromSecretName('own') });
    await prune(api, 'Argo CD', before.objects, after.objects);
    await finishAfterRefusal(pod);
    await stage.until('the earlier runners to go', async () => (await api.list(EPHEMERAL_RUNNER_SET)).length === 1);
    await stage.run('delete', after.file, '--yes');
    expect(await api.get(reference(SECRET, 'moved-github', 'ci'))).toBeUndefined();
  });
});
