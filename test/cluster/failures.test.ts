import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { secret } from './support/objects';
import { cli, withManifests } from './support/run';
import { freePort } from '../support/free-port';
import { describeWith } from '../support/needs';
import { useScratch } from '../support/paths';

const scratch = useScratch();
const folder = () => withManifests(scratch(), [secret('github', 'ci', {})]);
const COMMANDS = [
  () => ['doctor'],
  () => ['apply', folder()],
  () => ['delete', folder()],
  () => ['roll', 'pool', '-n', 'ci'],
];

/** Without kubectl, so that no test here can reach a cluster by accident. */
const bare = () => ({ PATH: scratch() });

async function expectOneLine(env: NodeJS.ProcessEnv, args: string[], line: string) {
  const { status, stdout, stderr } = await cli(env, args);
  expect({ status, stdout, lines: stderr.split('\n') }).toEqual({
    status: 1,
    stdout: '',
    lines: [expect.stringContaining(line), ''],
  });
}

test('a missing kubectl is one line', async () => {
  for (const command of COMMANDS) await expectOneLine(bare(), command(), 'error: kubectl is not on the PATH');
});

test.each([
  ['no manifest', undefined, 'holds no .yaml'],
  ['only comments', '# nothing\n---\n', 'run cdk8s synth first'],
  ['Helm values', 'minRunners: 1\n', 'app.yaml:1: not a Kubernetes object'],
  [
    'a map of variables',
    'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {template: {spec: {containers: [{env: {A: b}}]}}}\n',
    'app.yaml:4: the pod of Deployment a has a field of the wrong type',
  ],
  ['an object without a name', 'apiVersion: v1\nkind: Secret\n', 'this Secret needs a metadata.name'],
])('a folder with %s is refused before the cluster is asked', async (_, content, line) => {
  const directory = scratch();
  if (content) writeFileSync(join(directory, 'app.yaml'), content);
  await expectOneLine(bare(), ['apply', directory], line);
});

test.each(['doctor --context=', 'doctor --timeout=0', 'doctor --namespace=Not/One', 'roll pool'])(
  '"%s" is wrong usage',
  async (line) => {
    expect(await cli(bare(), line.split(' '))).toMatchObject({ status: 2 });
  },
);

describeWith(['cluster'], 'with kubectl', () => {
  function aimedAt(port: number) {
    const KUBECONFIG = join(scratch(), 'config');
    const config = {
      clusters: [{ name: 'test', cluster: { server: `https://127.0.0.1:${port}` } }],
      users: [{ name: 'test', user: { token: 'unused' } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(KUBECONFIG, JSON.stringify(config));
    return { PATH: process.env.KUBEBUILDER_ASSETS, HOME: scratch(), KUBECONFIG };
  }

  test('an unreachable cluster is one line', async () => {
    const env = aimedAt(await freePort());
    for (const command of COMMANDS) await expectOneLine(env, command(), 'error: cannot reach the cluster');
  });

  test('an unknown context is one line', async () => {
    await expectOneLine(aimedAt(await freePort()), ['doctor', '--context=prod'], 'prod');
  });

  test('a server that never answers is one line', async () => {
    const server = createServer((socket) => socket.on('error', () => undefined).resume()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const env = aimedAt((server.address() as AddressInfo).port);
    await expectOneLine(env, ['doctor', '--timeout=1s'], 'did not answer "kubectl get" within 5s').finally(() =>
      server.close(),
    );
  });
});
