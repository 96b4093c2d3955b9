import { join } from 'node:path';
import { expectJobToOutlive } from './support/busy-runner';
import { describeWithBinaries, useStage } from './support/stage';
import { crdsOf } from '../../src/crds';
import { LISTENER, SCALE_SET } from '../../src/fleet/kinds';
import { describeWithEngine, Stack } from '../pulumi/engine/stack';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const PROJECT = join(__dirname, '..', 'pulumi', 'engine', 'changes');
const SCHEDULE = { timeZone: 'Etc/UTC', windows: [{ start: '08:00', end: '18:00', minRunners: 2 }] };

describeWithEngine('Pulumi', () =>
  describeWithBinaries(['ARC_PREVIOUS_BINARY', 'ARC_BINARY', 'ARC_LISTENER_BINARY'], 'changes to a live fleet', () => {
    const stage = useStage();
    const { api, cluster, github } = stage;
    const one = { minRunners: 1 };
    const uids = (objects: any[]) => objects.map(({ metadata }) => metadata.uid);
    let stack: Stack;
    let fleet: object = {
      version: '0.13.1',
      mayDeletePools: true,
      pools: { a: { minRunnersSchedule: SCHEDULE }, b: one },
    };

    const configure = (changes: object) =>
      stack.configure({ fleet: JSON.stringify((fleet = { ...fleet, ...changes })) });
    const up = (changes: object) => configure(changes).then(() => stack.run('up'));
    const patchAs = (manager: string, object: string, spec: object) =>
      cluster.kubectl([
        'patch',
        object,
        '-n',
        'ci',
        '--type=merge',
        `--field-manager=${manager}`,
        '-p',
        JSON.stringify({ spec }),
      ]);

    beforeAll(async () => {
      const legacy = crdsOf('legacy').filter(({ metadata }) => /^(runnerdeployments|horizontal)/.test(metadata.name));
      cluster.kubectl(['create', '-f', '-'], [...crdsOf('scale-set'), ...legacy]);
      for (const name of ['ci', 'moved']) cluster.kubectl(['create', 'namespace', name]);
      stack = await Stack.create(PROJECT, scratch(), cluster);
      await stack.configure({ serverUrl: github.url });
      await stack.configure({ token: 'ghp_first', url: 'redis://bob:hunter2@cache' }, '--secret');
      await up({});
    });

    test('a dropped schedule and a dropped autoscaler give their fields back', async () => {
      patchAs('min-runners-schedule', 'autoscalingrunnerset/a', { minRunners: 2 });
      patchAs('manager', 'runnerdeployment/legacy', { replicas: 5 });
      await up({ pools: { a: one, b: one }, replicas: 3 });
      expect(cluster.get('autoscalingrunnerset/a', '-n', 'ci').spec.minRunners).toBe(1);
      expect(cluster.get('runnerdeployment/legacy', '-n', 'ci').spec.replicas).toBe(3);
    });

    test('a minor upgrade keeps the pools, from a controller that may delete them', async () => {
      const role = () => JSON.stringify(cluster.get('clusterrole', 'arc').rules);
      const [pools, rules] = [uids(await api.list(SCALE_SET)), role()];
      await up({ version: '0.14.2', mayDeletePools: false });
      await stage.until('new listeners', async () => {
        const versions = (await api.list(LISTENER)).map(({ spec }) => spec.image.split(':')[1]);
        return (expect(versions).toEqual(['0.14.2', '0.14.2']), true);
      });
      expect(role()).not.toBe(rules);
      expect(uids(await api.list(SCALE_SET))).toEqual(pools);
      await stage.runnersAre('ci', ['a', 'b']);
    });

    test('a busy runner outlives the removal of its pool', async () => {
      await expectJobToOutlive(stage, 'b', () => up({ pools: { a: one } }));
      expect(github.scaleSets.map(({ name }) => name)).toEqual(['a']);
    });

    test('a busy runner outlives the replacement of its pool, and the new pool has a scale set', async () => {
      await expectJobToOutlive(stage, 'a', () => up({ pools: { a: { ...one, namespace: 'moved' } } }));
      await stage.runnersAre('moved', ['a']);
      expect(github.scaleSets.map(({ name }) => name)).toEqual(['a']);
    });

    test('a busy runner outlives destroy', async () => {
      expect(cluster.get('configmap', 'cache', '-n', 'ci').data.hunter2).toBe('a key');
      await expectJobToOutlive(stage, 'a', () => stack.run('destroy'), 'moved');
      await stage.isEmpty();
    });

    test("someone else's pool is not taken over, by a provider that upserts either", async () => {
      const spec = { replicas: 7, template: { spec: { organization: 'other' } } };
      const theirs = { apiVersion: 'actions.summerwind.dev/v1alpha1', kind: 'RunnerDeployment', spec };
      const metadata = { name: 'legacy', namespace: 'ci' };
      cluster.kubectl(['apply', '--server-side', '--field-manager=helm', '-f', '-'], [{ ...theirs, metadata }]);
      await configure({ pools: {} });
      expect(await stack.attempt('up')).toMatchObject({ failed: true, text: expect.stringMatching(/already exists/) });
      await stack.configure({ 'kubernetes:upsertExistingObjects': 'true' });
      expect(await stack.attempt('up')).toMatchObject({
        failed: true,
        text: expect.stringMatching(/conflicts? with "helm"/),
      });
      expect(cluster.get('runnerdeployment/legacy', '-n', 'ci').spec).toEqual(spec);
    });

    test('no secret input is in the state or in what Pulumi printed', () => {
      const everything = stack.stateText() + stack.printed;
      expect(everything).toContain('cache/ci/cache');
      expect(['hunter2', 'ghp_first', btoa('ghp_first')].filter((text) => everything.includes(text))).toEqual([]);
    });
  }),
);
