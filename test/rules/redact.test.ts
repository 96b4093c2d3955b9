import fc from 'fast-check';
import { holdsCredential, isNamedCredential, redact } from '../../src/rules/redact';

const base64 = (text) => Buffer.from(text).toString('base64');
const CARRIERS = [
  (secret) => `me:${secret}@proxy:3128`,
  (secret) => `see http://a and postgres://me:p@/${secret}@db/app`,
  (secret) => `https://${secret}@git.example.com/a.git`,
  (secret) => `https://hooks.slack.com/services/T0/B0/${secret}`,
  (secret) => `https://chat.example.com/notify/${secret}`,
  (secret) => `https://example.com/a?b=c&access_token=${secret}`,
  (secret) => `{"auths":{"ghcr.io":{"auth":"${secret}"}}}`,
  (secret) => base64(`{"auths":{"ghcr.io":{"password": "${secret}"}}}`),
  (secret) => `-----BEGIN RSA PRIVATE KEY-----\n${secret}`,
  (secret) => base64(`-----BEGIN PRIVATE KEY-----\n${secret.repeat(9)}`).replace(/.{76}/g, '$&\n'),
  (secret) => `MIIEpAIBAAKCAQEA\n${secret}`,
  (secret) => `java -Dhttp.proxyPassword=${secret} -jar a.jar`,
  (secret) => `Server=db;Password=${secret};`,
  (secret) => `tool --api-key ${secret}`,
  (secret) => `curl -H "Authorization: token ${secret}"`,
  (secret) => `curl -u me:${secret} https://example.com`,
  (secret) => `docker login -u me -p ${secret}`,
  (secret) => `echo ${secret} | docker login -u me --password-stdin`,
  (secret) => `printf '%s' "${secret}" | helm registry login ghcr.io`,
  (secret) => `db:\n  password: ${secret}\n`,
];

test.each(CARRIERS.map((carry) => [carry('…'), carry] as const))('hides the credential in %j', (_name, carry) => {
  const hides = (secret) => {
    expect(holdsCredential(carry(secret))).toBe(true);
    expect(redact(carry(secret))).not.toContain(secret.slice(-12));
    expect(redact(carry(secret))).not.toMatch(/[A-Za-z\d]{20}/);
  };
  fc.assert(fc.property(fc.stringMatching(/^x7[A-Za-z\d]{22}$/), hides), { seed: 1, numRuns: 20 });
});

test.each([
  `ghcr.io:443/acme/runner:2.3@sha256:${'ab12'.repeat(16)}`,
  `runner:2.3@sha256:${'ab12'.repeat(16)}`,
  'https://github.com/actions/runner/releases/download/v2.330.0/actions-runner-linux-x64-2.330.0.tar.gz',
  'https://registry.example.com:8443/@acme/tool?version=2',
  'git@github.com:acme/tools.git',
  'tool --token-file=/run/token --password "$PASSWORD" --secret-name=app',
  'docker login --password-stdin ghcr.io; mkdir -p /work',
  'failed to get token: 401 Bad credentials',
])('leaves %s readable', (text) => expect(redact(text)).toBe(text));

test('a URL that takes its password from a variable holds none', () => {
  expect(holdsCredential('http://$(USER):$(PASSWORD)@proxy:3128')).toBe(false);
});

test('a name marks a credential, unless it describes one', () => {
  const secret = [
    'DOCKER_AUTH_CONFIG',
    'PGPASSWORD',
    'SIGNING_KEY',
    'NPM_TOKEN_PROD',
    'acme.io/apiKey',
    'Authorization',
  ];
  const ordinary = ['TOKEN_URL', 'CACHE_KEY', 'GIT_AUTHOR_NAME', 'SSH_AUTH_SOCK', 'TOKENIZERS_PARALLELISM', 'PATH'];
  expect([...secret, ...ordinary].filter((name) => isNamedCredential(name, 'abc'))).toEqual(secret);
});

test.each([
  ...['SSHPASS', 'NEXUS_PSW', 'VAULT_SECRET_ID', 'DB_PASS', 'keystorePass'].map((name) => [name, true] as const),
  ...['PROXY_BYPASS', 'COMPASS', 'VAULT_ROLE_ID'].map((name) => [name, false] as const),
])('whether %s names a credential', (name, expected) => expect(isNamedCredential(name, 'hunter2')).toBe(expected));
