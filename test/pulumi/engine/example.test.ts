import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { expectLive, useReadyCluster } from './cluster';
import { describeWithEngine, Stack } from './stack';
import { ContainerMode, GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../../src';
import { DEFAULT_VERSION } from '../../../src/upstream/scale-set';
import { ROOT, useScratch } from '../../support/paths';

const scratch = useScratch();
const TOKENS = ['ghp_firstTokenOfTheTest', 'ghp_secondTokenOfTheTest'];
const POOL = 'AutoscalingRunnerSet linux/linux';

/** What `cdk8s synth` gives for the example's props. */
function manifests(token: string, image?: string) {
  const chart = Testing.chart();
  new RunnerScaleSet(chart, 'linux', {
    controller: new ScaleSetController(chart, 'arc'),
    namespace: 'arc-runners',
    createNamespace: true,
    runsOn: 'arc-linux',
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.token(token),
    image,
    maxRunners: 10,
    containerMode: ContainerMode.dind(),
  });
  return Testing.synth(chart);
}

describeWithEngine('examples/pulumi', () => {
  const cluster = useReadyCluster();
  const poolId = () => cluster.get('autoscalingrunnerset', 'linux', '-n', 'arc-runners').metadata.uid;
  let stack: Stack;

  beforeAll(async () => {
    stack = await Stack.create(join(ROOT, 'examples', 'pulumi'), scratch(), cluster);
    await stack.pulumi('config', 'set', '--secret', 'githubToken', TOKENS[0]);
  });

  test('a preview lists each object and creates none', async () => {
    const { steps } = await stack.run('preview');
    const kinds = steps.filter(
      ({ id }) => !/^(Stack|Provider|\w+Patch|\w+Retention|ScaleSetController|RunnerScaleSet|kubernetes) /.test(id),
    );
    expect(kinds.map(({ op, id }) => `${op} ${id.split(' ')[0]}`).sort()).toEqual(
      manifests(TOKENS[0])
        .map(({ kind }) => `create ${kind}`)
        .sort(),
    );
    expect(cluster.get('crd').items).toEqual([]);
  });

  test('up gives the objects of cdk8s synth, and the outputs', async () => {
    await stack.run('up');
    expectLive(cluster, manifests(TOKENS[0]));
    expect(JSON.parse(await stack.pulumi('stack', 'output', '--json'))).toEqual({
      runsOn: 'arc-linux',
      arc: { version: DEFAULT_VERSION, namespace: 'arc-systems', serviceAccountName: 'arc' },
    });
  });

  test('the CRDs keep their x-kubernetes-* keys', () => {
    const keysIn = (crds: unknown) =>
      JSON.stringify(crds)
        .match(/"x.kubernetes[\w-]+"/g)!
        .sort();
    const synthesised = keysIn(manifests(TOKENS[0]).filter(({ kind }) => kind === 'CustomResourceDefinition'));
    expect(synthesised).toEqual(expect.arrayContaining(['"x-kubernetes-int-or-string"', '"x-kubernetes-list-type"']));
    expect(keysIn(cluster.get('crd').items)).toEqual(synthesised);
  });

  test('a second up changes nothing, after a refresh too', async () => {
    expect((await stack.run('up')).steps).toEqual([]);
    await stack.run('refresh');
    expect((await stack.run('up')).steps).toEqual([]);
  });

  test('a new image changes only the fields that hold it', async () => {
    await stack.pulumi('config', 'set', 'runnerImage', 'example.com/runner:2');
    const fields = ['spec.template.spec.containers[0].image'];
    expect((await stack.run('preview')).steps).toEqual([{ op: 'update', id: POOL, fields }]);
    await stack.run('up');
    expectLive(cluster, manifests(TOKENS[0], 'example.com/runner:2'));
  });

  test('a new token replaces the Secret, in spite of its finalizer, and not the pool', async () => {
    const before = poolId();
    await stack.pulumi('config', 'set', '--secret', 'githubToken', TOKENS[1]);
    await stack.run('preview');
    await stack.run('up');
    expectLive(cluster, manifests(TOKENS[1], 'example.com/runner:2'));
    expect(poolId()).toBe(before);
  });

  test('no token is in the state or in what Pulumi printed', () => {
    const everything = stack.stateText() + stack.printed;
    expect(everything).toContain('github_token');
    expect(TOKENS.flatMap((token) => [token, btoa(token)]).filter((text) => everything.includes(text))).toEqual([]);
  });

  test('destroy deletes the pool first, and leaves only the CRDs and Namespaces', async () => {
    const { steps } = await stack.run('destroy');
    expect(steps.find(({ id }) => !id.includes('Retention '))!.id).toBe(POOL);
    const left = cluster.kubectl(['get', '--ignore-not-found', '-o', 'name', '-f', '-'], manifests(TOKENS[1]));
    expect(
      left
        .trim()
        .split('\n')
        .map((name) => name.split(/[./]/)[0])
        .sort(),
    ).toEqual([...Array(4).fill('customresourcedefinition'), 'namespace', 'namespace']);
  });

  test('a later up takes over what was retained, with upsertExistingObjects', async () => {
    await stack.pulumi('config', 'set', 'kubernetes:upsertExistingObjects', 'true');
    await stack.run('up');
    expectLive(cluster, manifests(TOKENS[1], 'example.com/runner:2'));
  });
});
