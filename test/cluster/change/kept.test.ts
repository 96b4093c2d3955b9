import { App, Chart } from 'cdk8s';
import { edited, extrasIn, FleetState, synthesise } from './random-fleet';
import {
  BuildCache,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RegistryCache,
  RunnerScaleSet,
  ScaleSetController,
} from '../../../src';
import { keptAmong } from '../../../src/cluster/change/removal/kept';
import { Fleet } from '../../../src/fleet/fleet';
import * as kinds from '../../../src/fleet/kinds';
import { reference, titleOf } from '../../../src/fleet/objects';
import { planOf } from '../plan/offline';

const keptOf = (all: any[], leaving: any[]) =>
  keptAmong(new Fleet(all, () => true), leaving).flatMap(({ objects }) => objects.map(titleOf));
const EXTRAS = extrasIn('ci');
const PLAIN = { family: 'scale-set', image: 'r:1', maxRunners: 3, auth: 'inline' };
const fleetWith = (pool: object) => {
  const state = { controller: 'Arc', pools: {}, extras: Object.keys(EXTRAS) } as FleetState;
  return synthesise(edited(state, { set: 'a', to: { ...PLAIN, ...pool } as any }), 'ci');
};

test.each([
  [{}, []],
  [{ claim: true }, EXTRAS.claim],
  [{ claim: true, family: 'legacy' }, EXTRAS.claim],
  [{ urgent: true, family: 'garo' }, EXTRAS.urgent],
  [{ jobPod: true }, EXTRAS.jobPod],
  [{ auth: 'synced' }, EXTRAS.synced],
])('a pool with %j keeps what it relies on, and nothing else', (pool, expected) => {
  expect(keptOf(fleetWith(pool), Object.values(EXTRAS).flat())).toEqual(expected.map(titleOf));
});

test('a binding stays with an account that is kept, but goes if the account was never to go', () => {
  const [, account] = EXTRAS.jobPod;
  const role = reference(kinds.ROLE, 'deploy', 'ci');
  const subjects = [{ kind: 'ServiceAccount', name: 'jobs' }];
  const binding = {
    ...reference(kinds.ROLE_BINDING, 'deploy', 'ci'),
    subjects,
    roleRef: { kind: 'Role', name: 'deploy' },
  };
  const all = [...fleetWith({ jobPod: true }), role, binding];
  expect(keptOf(all, [account, role, binding])).toEqual([account, role, binding].map(titleOf));
  expect(keptOf(all, [role, binding])).toEqual([]);
});

test("a StatefulSet keeps its account, unless it is a RunnerSet's", () => {
  const account = reference(kinds.SERVICE_ACCOUNT, 'jobs', 'ci');
  const ownedBy = (...ownerReferences: object[]) => ({
    ...kinds.STATEFUL_SET,
    metadata: { name: 'set', namespace: 'ci', ownerReferences },
    spec: { template: { spec: { serviceAccountName: 'jobs' } } },
  });
  expect(keptOf([account, ownedBy()], [account])).toEqual([titleOf(account)]);
  expect(keptOf([account, ownedBy({ kind: 'RunnerSet', name: 'set' })], [account])).toEqual([]);
});

describe.each([
  ['registryCache', RegistryCache],
  ['buildCache', BuildCache],
] as const)('a %s', (prop, Cache) => {
  function fleet(props: object = {}) {
    const app = new App();
    const [caches, pools] = ['Caches', 'Pools'].map((id) => new Chart(app, id, { namespace: 'ci' }));
    new RunnerScaleSet(pools, 'A', {
      controller: new ScaleSetController(pools, 'Arc', { namespace: 'arc', includeCrds: false }),
      github: GitHubScope.organization('acme'),
      auth: GitHubAuth.token('ghp_a'),
      containerMode: ContainerMode.dind(),
      [prop]: new Cache(caches, 'Cache', { namespace: 'ci', ...props }),
    });
    const cache = caches.toJson().filter((object) => !kinds.isLasting(object));
    return { cache, all: [...cache, ...pools.toJson()] };
  }

  test('stays whole while a pool uses it', () => {
    const { cache, all } = fleet();
    expect(keptOf(all, cache)).toEqual(cache.map(titleOf));
  });

  test('loses its contents with a new volume, and plan says so', async () => {
    const notes = async (props: object) =>
      (await planOf(fleet().all, fleet(props).all)).objects.flatMap((one) => one.notes);
    expect(await notes({ storageSize: '80Gi' })).toContainEqual(expect.stringContaining("drops the cache's contents"));
    expect(await notes({ image: 'cache:2' })).toEqual([]);
  });
});
