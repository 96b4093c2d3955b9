import { deployment, execute, fluxChart, helmRelease, POOL, RUNNER, useFiles, withPod } from './support';
import { actionsRunners } from '../support/cli';

const { run, check } = useFiles();
const RELEASE = { release: 'linux', namespace: 'ci' };
const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'hunter2A'.repeat(8)}\n-----END RSA PRIVATE KEY-----\n`;
const ENCODED_KEY = Buffer.from(KEY).toString('base64');

const env = Object.entries({
  DOCKER_AUTH_CONFIG: '{"auths":{"ghcr.io":{"auth":"hunter2"}}}',
  https_proxy: 'me:hunter2@proxy:3128',
  ALERTS: 'https://hooks.slack.com/services/T0/B0/hunter2',
  CHAT_WEBHOOK_URL: 'https://chat.example.com/in/hunter2',
  IDENTITY: ENCODED_KEY,
  REGION: 'eu-west-1',
}).map(([name, value]) => ({ name, value }));
const helper = {
  name: 'helper',
  image: 'a',
  command: ['crane', 'login'],
  args: ['-p', 'hunter2', '--token', 'hunter2', '--region', 'north'],
};
const annotations = { 'acme.io/api-key': 'hunter2', 'acme.io/team': 'shop' };

test.each([
  ['values', withPod({ containers: [{ ...RUNNER, env }, helper] }, { annotations })],
  ['a manifest', { ...deployment({ env, sidecarContainers: [helper] }), metadata: { name: 'build', annotations } }],
])('the credentials in %s stay out of the source, and come back from the environment', async (_name, input) => {
  const result = run([input], { namespace: 'ci' });
  const [source, { findings, program, objects }] = [await result.source, result];
  expect(source + JSON.stringify(findings)).not.toMatch(/hunter2|LS0t/);
  for (const ordinary of ['eu-west-1', 'north', 'shop', '--token']) expect(source).toContain(`'${ordinary}'`);
  const variables = Object.fromEntries([...program!.variables].map(([one, name]) => [name, one.reveal()]));
  expect(execute(source, variables)).toEqual(objects);
  expect(JSON.stringify(objects)).toContain(JSON.stringify(helper.args));
});

test.each([KEY, ENCODED_KEY, KEY.split('\n')[1], 'ghp_hunter2hunter2', 'ab12'.repeat(10)])(
  'a credential given as githubConfigSecret is refused and not quoted (%#)',
  (githubConfigSecret) => {
    const values = { ...POOL, githubConfigSecret };
    const manifest = {
      apiVersion: 'actions.github.com/v1alpha1',
      kind: 'AutoscalingRunnerSet',
      metadata: { name: 'linux', namespace: 'ci', labels: { 'app.kubernetes.io/version': '0.14.2' } },
      spec: { githubConfigUrl: POOL.githubConfigUrl, githubConfigSecret, template: { spec: { containers: [RUNNER] } } },
    };
    for (const findings of [check(values), check(manifest), run([values], RELEASE).findings]) {
      expect(findings).toContainEqual(
        expect.objectContaining({ severity: 'error', path: expect.stringContaining('githubConfigSecret') }),
      );
      expect(JSON.stringify(findings)).not.toMatch(/hunter2|LS0t|ab12/);
    }
  },
);

test.each([
  withPod({ containers: [{ ...RUNNER, args: ['--password', 424242] }] }),
  { ...POOL, annotations: { 'acme.io/api-key': 424242 } },
  { ...POOL, labels: { 'api-key': '424242 !' } },
  { ...POOL, proxy: { https: { url: 'me:424242@proxy:3128' } } },
  'githubConfigUrl: a\ngithubConfigSecret:\n  github_token: "424242\n',
  'githubConfigUrl: a\ngithubConfigSecret:\n  github_token: *424242\n',
])('a finding about a credential does not quote it (%#)', (input) => {
  const findings = [...check(input), ...run([input], RELEASE).findings];
  expect(findings).not.toEqual([]);
  expect(JSON.stringify(findings)).not.toContain('424242');
});

test('the command lists the variables that stay literal', () => {
  const input = JSON.stringify(withPod({ containers: [{ ...RUNNER, env }] }));
  const { stderr } = actionsRunners(['import', '-', '--release', 'linux', '--namespace', 'ci'], { input });
  expect(stderr).toContain('The app holds the values of REGION. ');
});

test.each([
  ['runnerGroup', 'hunter2', { runnerGroup: 'hunter2' }],
  ['maxRunners', '424242', { maxRunners: 424242 }],
])("what a Secret gives to %s through Flux's targetPath is not in the source", async (targetPath, value, spec) => {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'more', namespace: 'ci' },
    stringData: { value },
  };
  const valuesFrom = [{ kind: 'Secret', name: 'more', valuesKey: 'value', targetPath }];
  const result = run([[secret, helmRelease({ ...fluxChart('gha-runner-scale-set'), values: POOL, valuesFrom })]]);
  const source = await result.source;
  expect(source + JSON.stringify(result.findings)).not.toContain(value);
  const variables = Object.fromEntries([...result.program!.variables].map(([one, name]) => [name, one.reveal()]));
  expect(execute(source, variables).find(({ kind }) => kind === 'AutoscalingRunnerSet')).toMatchObject({ spec });
});
