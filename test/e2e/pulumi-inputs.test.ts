import { join } from 'node:path';
import { startJob } from './support/busy-runner';
import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import { GitHubAuth, ScaleSetController } from '../../src';
import { selfSigned } from '../cluster/support/certificates';
import { describeWithEngine, Stack } from '../pulumi/engine/stack';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const PROJECT = join(__dirname, '..', 'pulumi', 'engine', 'inputs');

/** A stack with one pool, in a namespace that has a Secret and a ConfigMap of the user's, both named `own`. */
async function stackOn({ cluster, github, until }: ReturnType<typeof useStage>, fixed: object = {}) {
  cluster.tryKubectl(['create', 'secret', 'generic', 'own', '-n', 'ci', '--from-literal=github_token=ghp_first']);
  cluster.tryKubectl(['create', 'configmap', 'own', '-n', 'ci', `--from-literal=ca.crt=${github.certificate.cert}`]);
  const stack = await Stack.create(PROJECT, scratch(), cluster);
  return {
    async up(settings: object) {
      await stack.configure({ fleet: JSON.stringify({ serverUrl: github.url, ...fixed, ...settings }) });
      return stack.run('up');
    },
    /** Destroys the stack, and waits until only the user's own objects are left. */
    async destroyAll() {
      await stack.run('destroy');
      await until('all else to go', () => {
        const names = cluster.get('pods,secrets,configmaps', '-n', 'ci').items.map(({ metadata }) => metadata.name);
        expect([...names.filter((name) => name.startsWith('linux')), ...github.runners, ...github.scaleSets]).toEqual(
          [],
        );
        return true;
      });
    },
  };
}

describeWithEngine('Pulumi', () => {
  describeWithBinaries(['ARC_BINARY', 'ARC_LISTENER_BINARY'], "a scale set's inline inputs", () => {
    const stage = useStage({ distrustsGitHub: true });
    const { cluster, github } = stage;
    const runnerCount = () => cluster.get('ephemeralrunners', '-n', 'ci').items.length;

    beforeAll(() =>
      stage.run(
        'apply',
        stage.synth((chart) => new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] })),
      ),
    );

    test.each<[string, () => object]>([
      ['replaced', () => ({ token: 'ghp_second', ca: github.certificate.cert + selfSigned('DNS:example.com').cert })],
      ['dropped: the credentials', () => ({ token: undefined })],
      ['dropped: the CA', () => ({ ca: undefined })],
    ])('%s during a job, they serve the old runner and go with the pool', async (_, change) => {
      github.tokens.add('ghp_second');
      const stack = await stackOn(stage);
      const first = { token: 'ghp_first', ca: github.certificate.cert };
      await stack.up({ ...first, image: 'old' });
      const finishJob = await startJob(stage, 'old');
      const second = { ...first, ...change(), image: 'new' };
      await stack.up(second);
      await stage.runnersAre('ci', ['new', 'old']);
      await finishJob();
      await stage.until('the old runner to go', () => runnerCount() === 1);
      expect((await stack.up(second)).steps).toEqual([]);

      await stack.destroyAll();
    });
  });

  describeWithBinaries(['LEGACY_BINARY'], "a legacy pool's inline credentials", () => {
    const { stage, addController } = useLegacyStage();
    const { cluster, github } = stage;

    beforeAll(() => {
      const props = { auth: GitHubAuth.token('ghp_first'), createNamespace: false, poolNamespaces: ['ci'] };
      return stage.run(
        'apply',
        stage.synth((chart) => addController(chart, props)),
      );
    });

    test.each([undefined, 'default'])(
      'dropped during a job, they serve the old runner and go with the pool (account: %s)',
      async (serviceAccountName) => {
        const stack = await stackOn(stage, { isLegacy: true, template: { spec: { serviceAccountName } } });
        await stack.up({ token: 'ghp_first', image: 'old' });
        const [{ metadata }] = await stage.runnersAre('ci', ['old']);
        github.runners.find(({ name }) => name === metadata.name)!.busy = true;
        await stack.up({ image: 'new' });
        await stage.runnersAre('ci', ['new', 'old']);
        await stage.finishJob(metadata.name, 'ci');
        await stage.until('the old runner to go', () => cluster.get('pods', '-n', 'ci').items.length === 1);

        await stack.destroyAll();
      },
    );
  });
});
