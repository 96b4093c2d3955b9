import { join } from 'node:path';
import { describeWithBinaries, useStage } from './support/stage';
import { crdsOf } from '../../src/crds';
import { selfSigned } from '../cluster/support/certificates';
import { describeWithEngine, Stack } from '../pulumi/engine/stack';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const BINARIES = ['ARC_BINARY', 'ARC_LISTENER_BINARY', 'LEGACY_BINARY', 'GARO_BINARY'] as const;

describeWithEngine('Pulumi', () =>
  describeWithBinaries([...BINARIES], 'a stack with every component', () => {
    const stage = useStage({
      onRunner: ({ RUNNER_REPO, GH_ORG, GH_REPO, RUNNER_TOKEN }, name) =>
        RUNNER_TOKEN && stage.github.register(`repos/${RUNNER_REPO ?? `${GH_ORG}/${GH_REPO}`}`, name, RUNNER_TOKEN),
    });
    const { cluster, github } = stage;
    const CONTROLLER = 'summerwind/actions-runner-controller:v0.27.6';
    let stack: Stack;

    beforeAll(async () => {
      cluster.kubectl(['create', '-f', '-'], [...crdsOf('scale-set'), ...crdsOf('legacy')]);
      const { cert, key } = selfSigned('DNS:legacy-webhook.ci.svc');
      stack = await Stack.create(join(__dirname, '..', 'pulumi', 'engine', 'fleet'), scratch(), cluster);
      await stack.configure({ serverUrl: github.url, tag: '1', cert });
      await stack.configure({ token: 'ghp_first', key }, '--secret');
    });

    test('a preview shows an unknown value in its own field', async () => {
      const { text } = await stack.run('preview');
      expect(text.match(/name *: "ORIGIN"\s+value *: \[unknown]/g)).toHaveLength(4);
      expect(text).not.toMatch(/unknown\dx/);
    });

    test('up leads to a runner in each pool, and a second up changes nothing', async () => {
      await stack.run('up');
      await stage.runnersAre('ci', ['deployed:1', 'lasting:1', 'scaled:1', 'stateful:1', CONTROLLER]);
      expect(cluster.get('configmap', 'notes', '-n', 'ci').data).toEqual({
        runsOn: 'scaled',
        note: 'a confidential note',
      });
      await stack.run('refresh');
      expect((await stack.run('up')).steps).toEqual([]);
    });

    test('a new token, image and container mode reach the runners, and replace only Secrets', async () => {
      github.tokens.add('ghp_second');
      await stack.configure({ tag: '2' });
      await stack.configure({ token: 'ghp_second' }, '--secret');
      const { steps } = await stack.run('up');
      github.tokens.delete('ghp_first');
      expect(steps.filter(({ op, id }) => op === 'replace' && !id.startsWith('Secret'))).toEqual([]);
      // garo leaves its pods as they are, until `actions-runners roll`.
      await stage.runnersAre('ci', ['deployed:2', 'lasting:1', 'scaled:2', 'stateful:2', CONTROLLER]);
    });

    test('a mistake fails the update with its message and no stack trace, and deletes nothing', async () => {
      await stack.configure({ image: 'a confidential note' }, '--secret');
      const { failed, text, steps } = await stack.attempt('up');
      await stack.pulumi('config', 'rm', 'image');
      expect({ failed, steps }).toEqual({ failed: true, steps: [] });
      expect(text).toMatch(/image \("\[secret]"\) is not a valid image/);
      expect(text).not.toMatch(/^\s+at /m);
    });

    test('no secret input is in the state or in what Pulumi printed', () => {
      const secrets = ['ghp_first', 'ghp_second', 'a confidential note'].flatMap((text) => [text, btoa(text)]);
      const everything = stack.stateText() + stack.printed;
      expect(secrets.filter((text) => everything.includes(text))).toEqual([]);
    });

    test('destroy leaves nothing stuck, and no runner or scale set in GitHub', async () => {
      await stack.run('destroy');
      await stage.isEmpty();
    });
  }),
);
