import { App, Chart } from 'cdk8s';
import { addPool, DEPLOYMENT, KINDS, SCALE_SET } from './pools';
import { GaroOperator, GitHubAuth, GitHubScope, LegacyController, WebhookSecret } from '../../../src';
import { needsOf } from '../../../src/fleet/needs';
import { find } from '../scale-set/fixtures';

const external = (options: object) =>
  GitHubAuth.fromExternalSecret({ credentials: 'token', store: 'vault', remoteKey: 'ci/github', ...options });
const keysOf = ({ spec }) => spec.data.map(({ secretKey }) => secretKey);
const credentialsOf = (object) =>
  needsOf(object).flatMap(({ isCredential, needed }) => (isCredential ? needed.metadata.name : []));

test.each(KINDS)('$pool reads a Secret that outlives its ExternalSecret', (type) => {
  const { objects } = addPool(type, { auth: external({}) }).read();
  const source = find(objects, 'ExternalSecret');
  expect(source.spec).toMatchObject({
    secretStoreRef: { kind: 'SecretStore', name: 'vault' },
    target: { name: 'linux-github-synced', creationPolicy: 'Orphan', deletionPolicy: 'Retain' },
    data: [{ secretKey: 'github_token', remoteRef: { key: 'ci/github', property: 'github_token' } }],
  });
  expect(credentialsOf(find(objects, type.kind))).toEqual(['linux-github-synced']);
  expect(find(objects, 'Secret')).toBeUndefined();
});

test("an App's values may be fields of one entry, or entries of their own", () => {
  const auth = external({ credentials: 'app', appId: { property: 'id' }, privateKey: { key: 'ci/pem' } });
  const { objects } = addPool(SCALE_SET, { auth: undefined }, { poolDefaults: { auth } }).read();
  expect(find(objects, 'ExternalSecret').spec.data).toEqual([
    { secretKey: 'github_app_id', remoteRef: { key: 'ci/github', property: 'id' } },
    {
      secretKey: 'github_app_installation_id',
      remoteRef: { key: 'ci/github', property: 'github_app_installation_id' },
    },
    { secretKey: 'github_app_private_key', remoteRef: { key: 'ci/pem' } },
  ]);
});

test('a legacy pool on another server gets its address beside the credentials', () => {
  const github = GitHubScope.organization('acme', { serverUrl: 'https://git.example.com' });
  const { objects } = addPool(DEPLOYMENT, { github, auth: external({}) }).read();
  expect(find(objects, 'ExternalSecret').spec.target.template).toMatchObject({
    mergePolicy: 'Merge',
    data: { github_enterprise_url: 'https://git.example.com' },
  });
});

test('controllers and their servers read what their ExternalSecrets make', () => {
  const chart = new Chart(new App(), 'Platform');
  const auth = external({ credentials: 'app' });
  const webhookServer = { auth, secret: WebhookSecret.fromValue('signed') };
  new LegacyController(chart, 'Arc', { includeCrds: false, auth, webhookServer });
  new GaroOperator(chart, 'Garo', { includeCrds: false, auth });
  const objects = chart.toJson();
  const sources = objects.filter(({ kind }) => kind === 'ExternalSecret');
  const deployments = objects.filter(({ kind }) => kind === 'Deployment');
  expect(sources.map(keysOf).map(({ length }) => length)).toEqual([3, 3, 2]);
  deployments.forEach((deployment, at) =>
    expect(JSON.stringify(deployment)).toContain(`"${sources[at].spec.target.name}"`),
  );
});

test.each([
  [SCALE_SET, { store: 'My Vault' }, 'auth.store ("My Vault")'],
  [SCALE_SET, { remoteKey: ' ' }, 'auth.remoteKey is empty'],
  [SCALE_SET, { refreshInterval: '1d' }, 'auth.refreshInterval ("1d") is not a duration'],
  [SCALE_SET, { appId: {} }, 'auth.appId does nothing'],
  [SCALE_SET, { token: { key: `ghp_${'a1'.repeat(18)}` } }, 'auth.token.key is a credential'],
  [SCALE_SET, { storeKind: 'ClusterSecretstore' }, 'did you mean ClusterSecretStore?'],
  [KINDS[3], { credentials: 'app' }, 'auth is an App, which cannot be used here'],
])('bad options are refused: %#', (type, options, message) => {
  expect(() => addPool(type, { auth: external(options) })).toThrow(message);
});
