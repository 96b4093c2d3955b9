import { poolNames, REGISTRY, SCALE_SET, useRepositories } from './support';
import { POOL } from '../import/support';

const repository = useRepositories();
const CHART = `${REGISTRY}/${SCALE_SET}`;
const { controllerServiceAccount, ...PLAIN } = POOL;
const withScript = (script: string, values: object = PLAIN) =>
  repository({ 'ci/install.sh': script, 'ci/values.yaml': values });

test.each([
  ['plain words', `helm install linux ${CHART} -n ci -f ci/values.yaml --set maxRunners=3 --version 0.13.0`],
  [
    'variables, CRLF and continued lines',
    `NAME="linux"\r\nexport NS=ci\r\nHERE="$(dirname "$0")"\r\nif ! helm upgrade --install "\${NAME}" \\\r\n  --namespace=$NS --values "$HERE/values.yaml" \\\r\n  --set minRunners=0,maxRunners=3 ${CHART}:0.13.0 --wait 2>&1; then exit 1; fi\r\n`,
  ],
])('a script with %s gives its release', (_, script) => {
  const made = withScript(script);
  expect(made.releases()).toMatchObject([
    { name: 'linux', namespace: 'ci', version: '0.13.0', values: { ...PLAIN, maxRunners: 3 } },
  ]);
  expect(made.check()).toEqual([]);
});

test.each([
  ['a value from the environment', '--set maxRunners="${MAX:-3}"'],
  ['a variable that is set twice', '--set maxRunners=$TWICE'],
  ['more arguments in a variable', '"${ARGS[@]}"'],
  ['a flag that changes what is rendered', '--post-renderer ./patch'],
])('with %s it is unread, and its values are checked but not imported', (_, flags) => {
  const script = `TWICE=1\nTWICE=2\nhelm install linux ${CHART} -f values.yaml ${flags}`;
  const made = withScript(script, { githubConfigUrl: POOL.githubConfigUrl, minRunner: 1 });
  expect(made.check()).toEqual(['warning not-read ci/install.sh:3', 'error unknown-field ci/values.yaml:2']);
  expect(made.import().program).toBeUndefined();
});

test.each([
  ['install.sh', `helm install linux ${CHART} -f values.yaml --set githubConfigSecret.github_token="$TOKEN"`],
  ['README.md', `    helm install linux ${CHART} -f values.yaml --set githubConfigSecret.github_token=...`],
])('a credential that %s gives with --set is not missed', (name, text) => {
  const made = repository({ [name]: text, 'values.yaml': { githubConfigUrl: POOL.githubConfigUrl } });
  expect(made.check()).toEqual([]);
  expect(made.import().program!.variables.size).toBe(1);
});

test('two scripts that install one release alike give one pool', () => {
  const script = (verb: string) => `helm ${verb} linux ${CHART} -n ci -f values.yaml`;
  const made = repository({ 'install.sh': script('install'), 'upgrade.sh': script('upgrade'), 'values.yaml': POOL });
  expect(poolNames(made.import())).toEqual(['linux']);
});

test('values of a pod that nothing installs are said to be passed over', () => {
  const template = { spec: { containers: [{ name: 'runner', image: 'ghcr.io/actions/actions-runner' }] } };
  expect(repository({ 'pool.yaml': POOL, 'pod.yaml': { template } }).check()).toEqual(['warning not-read pod.yaml:1']);
});
