import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { describeWithBinaries, useStage } from './support/stage';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src';
import { EPHEMERAL_RUNNER, LISTENER, SCALE_SET } from '../../src/fleet/kinds';
import { shellLine } from '../../src/rules/shell';
import { asReleased } from '../cluster/support/released';
import { cli, findingsOf, paste, withManifests } from '../cluster/support/run';
import { killedAfterChange } from '../cluster/support/shim';

const REFUSED_DELETION = /cannot delete resource \W*autoscalingrunnersets/;
const uidsOf = (objects: any[]) => objects.map(({ metadata }) => metadata.uid);

/** A fleet of 0.13.1 whose controller may delete pools, with a job running in the first of its two pools. */
function useReleasedFleet(controllerProps: object = {}) {
  const stage = useStage();
  const { api, github } = stage;
  const folderOf = (objects: object[]) => withManifests(mkdtempSync(join(stage.cluster.directory, 'dist-')), objects);
  const at = (version: string) => {
    const app = new App();
    const [platform, pools] = ['Platform', 'Pools'].map((id) => new Chart(app, id));
    const controller = new ScaleSetController(platform, 'Arc', { version, poolNamespaces: ['ci'], ...controllerProps });
    const scope = GitHubScope.organization('acme', { serverUrl: github.url });
    for (const id of ['a', 'b']) {
      const auth = GitHubAuth.token('ghp_first');
      new RunnerScaleSet(pools, id, { controller, namespace: 'ci', github: scope, auth, image: id, minRunners: 1 });
    }
    return { platform: platform.toJson(), pools: pools.toJson(), all: [...platform.toJson(), ...pools.toJson()] };
  };
  const identities = async () => [uidsOf(await api.list(SCALE_SET)), github.scaleSets.map(({ id }) => id)];
  let before: unknown;
  let working: any;

  return {
    stage,
    at,
    folderOf,
    kubectlApply: (objects: object[]) => paste(stage.env(), [shellLine('kubectl', 'apply', '-f', folderOf(objects))]),
    install: async () => {
      await stage.run('apply', folderOf(asReleased(at('0.13.1').all)));
      working = (await stage.runnersAre('ci', ['a', 'b'])).find(({ spec }) => spec.containers[0].image === 'a');
      github.runners.find(({ name }) => name === working.metadata.name)!.busy = true;
      await api.setStatus({ ...working, ...EPHEMERAL_RUNNER }, { jobRequestId: 1, jobId: 'job' });
      before = await identities();
    },
    /** The pool keeps one runner spare. */
    servesJobs: (jobs: number) => {
      github.scaleSets.find(({ name }) => name === 'b')!.jobs = jobs;
      return stage.until(`runners for ${jobs} jobs`, async () => {
        return (await stage.pods('ci')).filter(({ spec }) => spec.containers[0].image === 'b').length === jobs + 1;
      });
    },
    hasNewListeners: () =>
      stage.until('new listeners', async () => {
        const versions = (await api.list(LISTENER)).map(({ spec }) => spec.image.split(':')[1]);
        return (expect(versions).toEqual(['0.14.2', '0.14.2']), true);
      }),
    hasLostNothing: async () => {
      await stage.isHealthy();
      expect(await identities()).toEqual(before);
      expect(uidsOf(await stage.pods('ci'))).toContain(working.metadata.uid);
      expect(stage.node.forbiddenRequests.filter((line) => !REFUSED_DELETION.test(line))).toEqual([]);
    },
  };
}

// The listeners of both releases run the one listener binary.
describeWithBinaries(['ARC_PREVIOUS_BINARY', 'ARC_BINARY', 'ARC_LISTENER_BINARY'], 'from 0.13.1 to 0.14.2', () => {
  describe.each([
    ['the controller', {}],
    ['the pools', { watchNamespace: 'ci' }],
  ])('with kubectl, %s first', (first, props) => {
    const fleet = useReleasedFleet(props);

    test('serves a job while the versions differ, and loses nothing', async () => {
      await fleet.install();
      const { platform, pools } = fleet.at('0.14.2');
      // Pools cannot take the right away from the controller: its own manifests must, at either version.
      const steps = first === 'the pools' ? [fleet.at('0.13.1').platform, pools, platform] : [platform, pools];
      for (const objects of steps.slice(0, -1)) await fleet.kubectlApply(objects);

      await fleet.stage.until('the refusal', () => REFUSED_DELETION.test(fleet.stage.node.log));
      await fleet.servesJobs(1);
      expect((await findingsOf(fleet.stage.env())).map(({ code }) => code)).toEqual(['version-waiting']);

      await fleet.kubectlApply(steps.at(-1)!);
      await fleet.hasNewListeners();
      await fleet.servesJobs(2);
      await fleet.hasLostNothing();
    });
  });

  describe('with apply', () => {
    // The guards would refuse the twin of a later test.
    const fleet = useReleasedFleet({ guards: false });
    const { stage } = fleet;

    test('killed after each change in turn, it loses nothing', async () => {
      await fleet.install();
      const folder = fleet.folderOf(fleet.at('0.14.2').all);
      // Each run skips what is done already, so its first change is the next one.
      const run = () => cli(killedAfterChange(stage.cluster, 1), ['apply', folder]);
      let [kills, last] = [0, await run()];
      while (last.signal && ++kills < 20) last = await run();
      expect(last).toMatchObject({ status: 0 });
      expect(kills).toBeGreaterThan(2);
      await fleet.hasNewListeners();
      await fleet.servesJobs(1);
      await fleet.hasLostNothing();
    });

    test("doctor's commands remove one of two pools, and leave their scale set to the other", async () => {
      const [, old] = await stage.api.list(SCALE_SET);
      const { 'runner-scale-set-id': id } = old.metadata.annotations;
      const metadata = { name: 'renamed', namespace: 'ci', labels: old.metadata.labels };
      const spec = { ...old.spec, runnerScaleSetName: 'b' };
      const twin = await stage.api.create({ apiVersion: old.apiVersion, kind: old.kind, metadata, spec });
      await stage.until('the twin to register', async () => {
        return (await stage.api.get(twin)).metadata.annotations['runner-scale-set-id'] === id;
      });

      const findings = await findingsOf(stage.env());
      await paste(stage.env(), findings.find(({ code }) => code === 'duplicate-scale-set')!.commands);
      expect(await stage.api.get(old)).toBeUndefined();
      expect(stage.github.scaleSets.map((scaleSet) => String(scaleSet.id))).toContain(id);
    });

    test('a controller that has the right does delete a pool of another version', async () => {
      await fleet.kubectlApply(asReleased(fleet.at('0.14.2').platform));
      const [pool] = await stage.api.list(SCALE_SET);
      await stage.api.patch(pool, { metadata: { labels: { 'app.kubernetes.io/version': '0.13.1' } } });
      await stage.until('its deletion', async () => (await stage.api.get(pool)).metadata.deletionTimestamp);
    });
  });
});
