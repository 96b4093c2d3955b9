// Makes random changes to random fleets. For a longer run: CHANGE_SEED=7 CHANGE_FLEETS=20 npx jest change/random
import fc from 'fast-check';
import { edited, edits, extrasIn, extrasUsedBy, fleets, FleetState, synthesise } from './random-fleet';
import { crdsOf } from '../../../src/crds';
import * as kinds from '../../../src/fleet/kinds';
import { reference, titleOf } from '../../../src/fleet/objects';
import { defineKind, FAMILIES } from '../../../src/upstream';
import { eventually, useControlPlane } from '../../support/control-plane';
import { upstreamCrds } from '../../support/crd-parity';
import { describeWith } from '../../support/needs';
import { useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { openCrd, secret } from '../support/objects';
import { cli, findingsOf, planAgainstCluster, withManifests } from '../support/run';

const scratch = useScratch();
const [seed, numRuns] = [Number(process.env.CHANGE_SEED ?? 1), Number(process.env.CHANGE_FLEETS ?? 3)];
const SCENARIOS = fc.sample(
  fc.record({
    first: fleets,
    changes: fc.array(fc.array(edits, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 4 }),
    teams: fleets,
  }),
  { seed, numRuns },
);
/** No controller runs here, so these are always found. */
const OF_IDLE_CLUSTER = ['controller-not-ready', 'webhook-no-endpoint', 'pod-unschedulable'];

describeWith(['cluster', 'shared'], 'random changes', () => {
  const cluster = useControlPlane({ controllerManager: true });
  const api = new Api(cluster);
  const seen = { applied: 0, refused: 0, pruned: 0, kept: 0 };

  beforeAll(async () => {
    const store = openCrd(defineKind('external-secrets.io/v1', 'SecretStore'));
    const crds = [...FAMILIES.flatMap((family) => crdsOf(family)), ...upstreamCrds('external-secrets'), store];
    cluster.kubectl(['create', '-f', '-'], crds);
    await cluster.waitForCrds();
  });

  test.each(SCENARIOS.map((scenario, index) => [index, scenario] as const))('fleet %i', async (index, scenario) => {
    const namespace = `fleet-${index}`;
    const flags = ['--name', namespace, '--prune', '--yes'];
    const folderOf = (state: FleetState) => withManifests(scratch(), synthesise(state, namespace));
    const findings = async () =>
      (await findingsOf(cluster.env, '--namespace', namespace))
        .filter(({ code, subject }) => !OF_IDLE_CLUSTER.includes(code) && !subject.endsWith('CRDs'))
        .map(({ code, subject }) => `${code} ${subject}`);
    /** The settings with which each pool in the cluster was last applied, by its name. */
    const settings = new Map<string, FleetState['pools'][string]>();
    const remember = ({ pools }: FleetState) => {
      for (const [id, pool] of Object.entries(pools)) {
        settings.set(pool.family === 'scale-set' ? id : `${id}-${pool.family}`, pool);
      }
    };

    // The test plays the External Secrets Operator.
    const [source] = extrasIn(namespace).synced;
    cluster.apply([reference(kinds.NAMESPACE, namespace), ...extrasIn(namespace).synced]);
    await api.setStatus(source, { conditions: [{ type: 'Ready', status: 'True' }] });
    const annotations = { 'reconcile.external-secrets.io/data-hash': 'a' };
    await api.create({
      ...secret('synced', namespace, { github_token: 'ghp_b' }),
      metadata: { name: 'synced', namespace, annotations },
    });
    await eventually('the default account', () => api.get(reference(kinds.SERVICE_ACCOUNT, 'default', namespace)));

    let state = scenario.first;
    expect(await cli(cluster.env, ['apply', folderOf(state), ...flags, '--adopt'])).toMatchObject({ status: 0 });
    remember(state);
    // Another team's pool, applied with kubectl, leans on this folder's controller and objects.
    const team = {
      ...state,
      pools: { team: { ...Object.values(scenario.teams.pools)[0], family: 'scale-set' as const } },
    };
    if (index % 2 === 0) {
      cluster.apply(synthesise(team, namespace, true));
      remember(team);
    }
    let known = await findings();

    for (const change of scenario.changes) {
      const next = change.reduce(edited, state);
      const folder = folderOf(next);
      const plan = await planAgainstCluster(cluster.env, folder);
      const { status, stderr } = await cli(cluster.env, ['apply', folder, ...flags]);
      expect({ change, stderr, status }).toEqual({ change, stderr, status: plan.status });
      if (status) {
        expect(stderr).toContain('nothing was changed, because');
        seen.refused++;
        continue;
      }
      remember((state = next));
      seen.applied++;
      seen.pruned += plan.pools.filter(({ effect }) => effect === 'delete').length;
      seen.kept += plan.notes.filter((note) => note.startsWith('Not pruned')).length;

      const [again, found] = await Promise.all([planAgainstCluster(cluster.env, folder), findings()]);
      const changes = { ...again, pools: again.pools.filter(({ effect }) => effect !== 'none') };
      expect({ change, ...changes }).toMatchObject({
        change,
        status: 0,
        pools: [],
        controllers: [],
        crds: [],
        objects: [],
      });
      expect({ change, fresh: found.filter((finding) => !known.includes(finding)) }).toEqual({ change, fresh: [] });
      known = found;

      const pools = (await Promise.all(kinds.POOL_KINDS.map((kind) => api.list(kind, namespace)))).flat();
      expect(pools).toHaveLength(Object.keys(state.pools).length + Number(settings.has('team')));
      for (const pool of pools) {
        const used = extrasUsedBy(settings.get(pool.metadata.name)!).flatMap(
          (extra): any[] => extrasIn(namespace)[extra],
        );
        const live = await Promise.all(used.map((object) => api.get(object)));
        const lacking = used.filter((_, at) => !live[at] || live[at].metadata.deletionTimestamp).map(titleOf);
        expect({ change, pool: titleOf(pool), lacking }).toEqual({ change, pool: titleOf(pool), lacking: [] });
      }
    }
  });

  test('among them, changes were applied and refused, pools pruned and objects kept', () => {
    expect(Object.entries(seen).filter(([, times]) => !times)).toEqual([]);
  });
});
