import { App, Chart } from 'cdk8s';
import * as library from '../../../src';
import { FAMILIES, plain } from '../../pulumi/families';
import { find, synthPool } from '../scale-set/fixtures';

/** Makes tokens as AWS CDK spells them, and resolves a value that is one, as its resolver for cdk8s does. */
function tokens() {
  const values = new Map<string, string>();
  const tokenFor = (value: string) => {
    const token = `\${Token[TOKEN.${values.size}]}`;
    values.set(token, value);
    return token;
  };
  const resolve = (context) => values.has(context.value) && context.replaceValue(values.get(context.value));
  return { tokenFor, app: new App({ resolvers: [{ resolve }] }) };
}

/** Hashes of inputs are taken before tokens are resolved. */
const withoutHashes = (objects) =>
  JSON.parse(JSON.stringify(objects, (key, value) => (/(inputs|values)-hash$/.test(key) ? undefined : value)));

function synthesise(family, app, mark, more = {}) {
  const chart = new Chart(app, 'chart');
  const controller = new library[family.controller](chart, 'arc', {
    ...family.controllerProps(library, plain),
    includeCrds: false,
    image: mark('registry.example.com/controller:7'),
    serviceAccountAnnotations: { role: mark('arn:aws:iam::424242:role/arc') },
  });
  new library[family.pool](chart, 'linux', {
    controller,
    ...family.poolProps(library, plain),
    image: mark('1.dkr.ecr.eu-west-1.amazonaws.com/runner:1'),
    imagePullSecrets: [mark('pull')],
    env: { BUCKET: mark('cache') },
    labels: { team: mark('shop') },
    nodeSelector: { group: mark('ci') },
    auth: library.GitHubAuth.fromSecretName(mark('github')),
    ...more,
  });
  return chart.toJson();
}

describe.each(FAMILIES)('$pool', (family) => {
  test('gives the same objects for tokens as for their values', () => {
    const { app, tokenFor } = tokens();
    expect(withoutHashes(synthesise(family, app, tokenFor))).toEqual(
      withoutHashes(synthesise(family, new App(), plain)),
    );
  });

  test('checks what a token resolves to', () => {
    const { app, tokenFor } = tokens();
    expect(() => synthesise(family, app, plain, { image: tokenFor('Not An Image') })).toThrow('is not a valid image');
  });

  test('resolves a credential', () => {
    const { app, tokenFor } = tokens();
    const objects = synthesise(family, app, plain, { auth: library.GitHubAuth.token(tokenFor('ghp_resolved')) });
    expect(find(objects, 'Secret', 'linux-github').stringData).toEqual({ github_token: 'ghp_resolved' });
  });
});

test('with no resolver, tokens stay for the library that deploys the chart', () => {
  const [image, owner, appId] = [
    '${Token[TOKEN.1]}.dkr.ecr.${Token[AWS.Region.4]}.amazonaws.com/a:1',
    '${TfToken[TOKEN.2]}',
    '${Token[TOKEN.3]}',
  ];
  const { runner, pool, objects } = synthPool({
    image,
    github: library.GitHubScope.organization(owner),
    auth: library.GitHubAuth.app({ appId, installationId: appId, privateKey: appId }),
  });
  expect([runner.image, pool.spec.githubConfigUrl]).toEqual([image, `https://github.com/${owner}`]);
  expect(find(objects, 'Secret').stringData.github_app_id).toBe(appId);
  expect(() => synthPool({ image: '${IMAGE}' })).toThrow('is not a valid image');
});

test.each([
  ['GaroOperator', (chart, serverUrl) => new library.GaroOperator(chart, 'Garo', { serverUrl })],
  [
    'GaroOperator.fromAttributes',
    (chart, serverUrl) => library.GaroOperator.fromAttributes(chart, 'Garo', { namespace: 'garo', serverUrl }),
  ],
  [
    'LegacyController',
    (chart, serverUrl) =>
      new library.LegacyController(chart, 'Arc', { serverUrl, auth: library.GitHubAuth.fromSecretName('github') }),
  ],
  [
    'LegacyController.fromAttributes',
    (chart, serverUrl) => library.LegacyController.fromAttributes(chart, 'Arc', { namespace: 'arc', serverUrl }),
  ],
])('%s does not take a serverUrl that is a token for github.com', (_name, make) => {
  const serverOf = (url: string) => make(new Chart(new App(), 'Main'), url).serverUrl;
  expect(serverOf('https://ghe.example.com/')).toBe('https://ghe.example.com');
  expect(() => serverOf('${Token[TOKEN.1]}')).toThrow('Invalid URL');
});
