import { GitHubScope, RunnerScaling } from '../../../src';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { garoPools, legacyPools, officeHours, scaleSets, TOKEN } from '../support/fleets';
import { unserved } from '../support/objects';
import { asReleased } from '../support/released';
import { cli, planAgainstCluster, withManifests } from '../support/run';
import { shimKubectl } from '../support/shim';

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
const saying = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

describeWith(['cluster'], 'plan against a cluster', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const plan = (objects: object[]) => planAgainstCluster(cluster.env, folderOf(objects));
  const effects = ({ pools }: any) => Object.fromEntries(pools.map(({ name, effect }: any) => [name, effect]));

  const withPort = { template: { spec: { containers: [{ name: 'runner', ports: [{ containerPort: 80 }] }] } } };
  const POOLS = { plain: { ...withPort, maxRunners: 5 }, office: { minRunnersSchedule: officeHours(['Mon']) } };
  const withCrds = { includeCrds: true };
  let fleet: any[];

  beforeAll(async () => {
    const scaling = RunnerScaling.auto({ maxRunners: 4, percentageBusy: {} });
    fleet = [
      ...scaleSets(POOLS, { ...withCrds, template: { spec: { hostNetwork: false } } }),
      ...legacyPools({ build: { scaling }, set: withPort }, withCrds, 'old').map(unserved),
      ...garoPools({ garo: withPort }, withCrds, 'garo'),
    ];
    cluster.apply(fleet.filter(kinds.isLasting));
    await cluster.waitForCrds();
    cluster.apply(fleet.filter((object) => !kinds.isLasting(object)));
  });

  test('defaults, and what controllers, schedules and autoscalers write, are no change; and it changes nothing', async () => {
    const metadata = { annotations: { 'runner-scale-set-id': '1' }, finalizers: ['actions.github.com/test'] };
    await api.patch(reference(kinds.SCALE_SET, 'office', 'ci'), { metadata, spec: { minRunners: 2 } });
    await api.patch(reference(kinds.RUNNER_DEPLOYMENT, 'build', 'old'), { spec: { replicas: 3 } });
    cluster.kubectl(['rollout', 'restart', 'deployment/arc', '-n', 'ci']);
    const { env, changes } = shimKubectl(cluster);
    const result = await planAgainstCluster(env, folderOf(fleet));
    expect(result).toMatchObject({ status: 0, unsafe: [], controllers: [], crds: [], objects: [], notes: [] });
    expect(result.pools.map(({ effect }) => effect)).toEqual(Array(5).fill('none'));
    expect(changes()).toEqual([]);
  });

  test('a changed, a dropped and a hand-edited setting show, and a pool that is not in the folder is named', async () => {
    const deployment = reference(kinds.DEPLOYMENT, 'arc', 'ci');
    await api.patch(deployment, { spec: { replicas: 3 } });
    const result = await plan(scaleSets({ plain: { ...withPort, image: 'r:2' }, fresh: {} }));
    expect(effects(result)).toEqual({ plain: 'runners', fresh: 'create' });
    expect(result.notes).toContain('Not in these manifests, and left alone: AutoscalingRunnerSet ci/office.');
    expect(result.pools[0].reasons).toEqual(['image: r:1 → r:2', 'maxRunners: 5 → (none)']);
    expect(result.controllers[0].reasons).toContain('replicas: 3 → 1');
    expect(result.status).toBe(0);
    expect(JSON.stringify(result)).not.toMatch(new RegExp(`${TOKEN}|${btoa(TOKEN)}`));
  });

  test("a platform's folder deletes no team's pool, and names them", async () => {
    expect(await plan(scaleSets({}))).toMatchObject({
      pools: [],
      notes: saying('ci/office, AutoscalingRunnerSet ci/plain'),
    });
  });

  test('a field that was applied on the server, as Flux does, shows when it is dropped', async () => {
    const at = (props: object) => scaleSets({ flux: { ...withPort, ...props } }, {}, 'flux');
    cluster.apply(at({ maxRunners: 3 }), '--server-side', '--field-manager=kustomize-controller');
    expect(await plan(at({}))).toMatchObject({
      pools: [{ effect: 'listener', reasons: ['maxRunners: 3 → (none)'] }],
      controllers: [],
      objects: [],
    });
  });

  test('a rename, an edited scope and a pruned field are unsafe; apply --dry-run shows the plan and refuses', async () => {
    const crd = structuredClone(fleet.find(({ metadata }) => metadata.name === kinds.resourceOf(kinds.SCALE_SET)));
    const { properties } = crd.spec.versions[0].schema.openAPIV3Schema.properties.spec;
    delete properties.maxRunners;
    delete properties.vaultConfig;
    const moved = { ...POOLS.plain, github: GitHubScope.organization('other') };
    const folder = folderOf([crd, ...scaleSets({ renamed: { runsOn: 'office' }, plain: moved })]);
    const result = await planAgainstCluster(cluster.env, folder);
    expect(result.status).toBe(1);
    expect(result.unsafe.map(({ problem }) => problem)).toEqual(
      expect.arrayContaining(
        saying(
          'share the scale set "office"',
          'changes its github',
          'stored fields: spec.maxRunners (in ci/plain, flux/flux).',
        ),
      ),
    );
    expect(await cli(cluster.env, ['apply', folder, '--dry-run'])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Unsafe\n[^]*ci\/renamed: created/),
      stderr: expect.stringContaining('nothing was changed'),
    });
  });

  test('a version change is unsafe for as long as the controller may delete pools', async () => {
    const at = (version: string) => scaleSets({ a: {} }, { version }, 'up');
    cluster.apply(asReleased(at('0.13.1')));
    const poolAlone = at('0.14.2').filter(kinds.isPool);
    expect(await plan(poolAlone)).toMatchObject({ status: 1, pools: [{ unsafe: true }] });
    expect(await plan(at('0.14.2'))).toMatchObject({ status: 0, pools: [{ effect: 'runners' }] });
  });
});
