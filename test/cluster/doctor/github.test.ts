import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import * as kinds from '../../../src/fleet/kinds';
import { reference } from '../../../src/fleet/objects';
import { FACTS, FAMILIES } from '../../../src/upstream';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { Api } from '../support/api';
import { Answer, Call, GitHub } from '../support/github';
import { autoscaler, garoPool, openCrd, runnerDeployment, secret } from '../support/objects';
import { cli } from '../support/run';

const github = new GitHub();
const OPEN = { visibility: 'all', allows_public_repositories: true, default: false };
const GROUPS = [
  { ...OPEN, name: 'Default', default: true },
  ...Array.from({ length: 120 }, (_, index) => ({ ...OPEN, name: `filler-${index}` })),
  { ...OPEN, name: 'Late' },
  { ...OPEN, name: 'shop', visibility: 'selected' },
  { ...OPEN, name: 'nobody', visibility: 'selected' },
  { ...OPEN, name: 'private', allows_public_repositories: false },
].map((group, id) => ({ ...group, id }));
const TOKENS = {
  good: 'good-opaque-value',
  expired: 'expired-opaque-value',
  classic: 'ghp_classic',
  fine: 'github_pat_fine',
};
let isMended = false;

/** The documented replies of the calls that the stand-in has no other use for. */
function answer({ path, query, bearer }: Call): Answer | undefined {
  if (path.endsWith('/5678/access_tokens')) {
    const permissions = { administration: 'write', organization_self_hosted_runners: isMended ? 'write' : 'read' };
    return [201, { token: TOKENS.good, expires_at: new Date(Date.now() + 3600_000).toISOString(), permissions }];
  }
  if (path.endsWith('/access_tokens')) return [404, { message: 'Not Found' }];
  if (bearer === TOKENS.expired && !isMended) return [401, { message: 'Bad credentials' }];
  if (bearer === TOKENS.classic && !isMended) {
    return [403, { message: 'Must have admin rights' }, { 'x-oauth-scopes': 'repo, read:org' }];
  }
  if (bearer === TOKENS.fine && !isMended) {
    return [403, { message: 'Resource not accessible by personal access token' }];
  }
  if (/^\/api\/v3\/repos\/acme\/\w+$/.test(path)) return [200, { private: isMended || !path.endsWith('/site') }];
  const [, id] = /runner-groups\/(\d+)\/repositories$/.exec(path) ?? [];
  if (id) {
    const names = isMended ? ['Shop', 'blog'] : GROUPS[Number(id)].name === 'shop' ? ['Shop'] : [];
    return [200, { total_count: names.length, repositories: names.map((name) => ({ name })) }];
  }
  if (!path.endsWith('/runner-groups')) return undefined;
  const all = [...GROUPS, ...(isMended ? [{ ...OPEN, name: 'typo', id: 999 }] : [])];
  const isFirst = !query.has('page');
  const link = isFirst ? { link: `<${github.url}${path}?per_page=100&page=2>; rel="next"` } : undefined;
  return [200, { total_count: all.length, runner_groups: isFirst ? all.slice(0, 100) : all.slice(100) }, link];
}

let tunnels = 0;
const proxy = createServer().on('connect', ({ headers }, socket) => {
  if (headers['proxy-authorization'] !== `Basic ${btoa('me:hunter%2@')}`) {
    return void socket.end('HTTP/1.1 407 No\r\n\r\n');
  }
  tunnels++;
  const server = connect(Number(new URL(github.url).port), '127.0.0.1');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  for (const end of [socket, server]) end.on('error', () => undefined);
  socket.pipe(server).pipe(socket);
});

describeWith(['cluster'], 'doctor --github', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);
  const trust = { certificateFrom: { configMapKeyRef: { name: 'ca', key: 'ca.crt' } } };
  const scaleSet = (name: string, scope: string, spec: object = {}) => ({
    ...reference(kinds.SCALE_SET, name, 'default'),
    spec: { githubConfigUrl: `${github.url}/${scope}`, githubConfigSecret: 'good', githubServerTLS: trust, ...spec },
  });
  const controller = (name: string, container: object) => ({
    ...reference(kinds.DEPLOYMENT, name, 'default'),
    spec: {
      selector: { matchLabels: { name } },
      template: { metadata: { labels: { name } }, spec: { containers: [{ name: 'manager', ...container }] } },
    },
  });
  const doctor = async (env: object, ...args: string[]) => {
    const { stdout, stderr } = await cli({ ...cluster.env, HTTPS_PROXY: '', https_proxy: '', ...env }, [
      'doctor',
      '--json',
      ...args,
    ]);
    expect(stdout + stderr).not.toMatch(/opaque-value|ghp_classic|pat_fine|hunter|PRIVATE KEY/);
    const { findings, notes } = JSON.parse(stdout);
    const lines = (list: any[]) => list.map(({ code, subject, cause, fix }) => `${code} ${subject}: ${cause} ${fix}`);
    const ofGitHub = (line: string) => line.startsWith('github-');
    return { all: lines(findings), findings: lines(findings).filter(ofGitHub), notes: lines(notes).filter(ofGitHub) };
  };
  const matching = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
  const trusting = () => {
    const file = join(cluster.directory, 'github.crt');
    writeFileSync(file, github.certificate.cert);
    return { NODE_EXTRA_CA_CERTS: file };
  };

  beforeAll(async () => {
    await Promise.all([github.start(), once(proxy.listen(0, '127.0.0.1'), 'listening')]);
    github.intercept = answer;
    for (const token of Object.values(TOKENS)) github.tokens.add(token);
    for (const kind of FAMILIES.flatMap((family) => FACTS[family].KINDS)) await api.create(openCrd(kind));
    await cluster.waitForCrds();
    const app = (id: string) => ({
      github_app_id: '1234',
      github_app_installation_id: id,
      github_app_private_key: github.app.privateKey,
    });
    const https = { url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, credentialSecretRef: 'login' };
    const objects = [
      ...Object.entries(TOKENS).map(([name, github_token]) => secret(name, 'default', { github_token })),
      secret('app', 'default', app('5678')),
      secret('uninstalled', 'default', app('1')),
      secret('login', 'default', { username: 'me', password: 'hunter%2@' }),
      { ...reference(kinds.CONFIG_MAP, 'ca', 'default'), data: { 'ca.crt': github.certificate.cert } },
      scaleSet('a-app', 'acme', { githubConfigSecret: 'app' }),
      scaleSet('b-uninstalled', 'acme', { githubConfigSecret: 'uninstalled' }),
      scaleSet('c-classic', 'acme', { githubConfigSecret: 'classic' }),
      scaleSet('d-enterprise', 'enterprises/big', { githubConfigSecret: 'classic' }),
      scaleSet('e-fine', 'acme/shop', { githubConfigSecret: 'fine' }),
      scaleSet('f-typo', 'acme', { runnerGroup: 'typo' }),
      scaleSet('g-blog', 'acme/blog', { runnerGroup: 'shop' }),
      scaleSet('h-nobody', 'acme', { runnerGroup: 'nobody' }),
      scaleSet('limited', 'acme', { runnerGroup: 'shop' }),
      scaleSet('vault', 'acme', { vaultConfig: { type: 'azure_key_vault' } }),
      scaleSet('well-app', 'acme/shop', { githubConfigSecret: 'app' }),
      scaleSet('well-paged', 'acme', { runnerGroup: 'late' }),
      scaleSet('well-proxied', 'Acme/SHOP', { runnerGroup: 'shop', proxy: { https } }),
      controller('legacy', {
        image: 'actions-runner-controller:v0.27.6',
        args: [`--github-enterprise-url=${github.url}`],
        env: [{ name: 'GITHUB_TOKEN', valueFrom: { secretKeyRef: { name: 'good', key: 'github_token' } } }],
      }),
      runnerDeployment('site', 'default', { template: { spec: { organization: 'acme', group: 'private' } } }),
      {
        ...autoscaler('site', 'default', {}),
        spec: { scaleTargetRef: { name: 'site' }, metrics: [{ repositoryNames: ['shop', 'site'] }] },
      },
      controller('garo', {
        image: 'github-actions-runner-operator',
        env: [{ name: 'GITHUB_V3_API_URL', value: github.apiUrl }],
      }),
      garoPool('expired', 'default', { tokenRef: { name: 'expired', key: 'github_token' } }),
      garoPool('lost', 'default', { tokenRef: { name: 'absent', key: 'github_token' } }),
    ];
    for (const object of objects) await api.create(object);
  });
  afterAll(() => {
    github.stop();
    proxy.close();
  });

  test("GitHub is not asked without the flag, and no App's keys are offered for a garo pool", async () => {
    const { all } = await doctor({});
    expect(github.calls).toEqual([]);
    const missing = all.find((line) => line.startsWith('secret-missing'));
    expect(missing).toContain('a garo pool needs no token Secret');
    expect(missing).not.toContain('github_app');
  });

  test('each fault is named, and nothing is changed or asked twice', async () => {
    const { findings, notes } = await doctor(trusting(), '--github');
    expect(findings).toEqual(
      matching(
        /^github-permission .*a-app: .*has read access to organization_self_hosted_runners.*"Self-hosted runners"/,
        /^github-credentials .*b-uninstalled: .*404/,
        /^github-permission .*c-classic: The token lacks the scope admin:org\. It has repo, read:org/,
        /^github-permission .*d-enterprise: The token lacks the scope manage_runners:enterprise/,
        /^github-permission .*e-fine: .*403.*"Administration"/,
        /^github-group-missing .*f-typo: acme has no runner group called typo\. It has Default/,
        /^github-group-closed .*g-blog: .*does not admit acme\/blog/,
        /^github-group-closed .*h-nobody: .*none is selected/,
        /^github-group-closed RunnerDeployment default\/site: .*no public repository, and acme\/site is one/,
        /^github-credentials GithubActionRunner default\/expired: .*401.*Bad credentials/,
      ),
    );
    expect(notes).toEqual(
      matching(
        /^github-group-limited .*limited: .*admits only Shop/,
        /^github-unchecked .*vault/,
        /^github-unchecked .*lost/,
      ),
    );
    expect(tunnels).toBeGreaterThan(0);
    const writes = github.calls.filter(({ method }) => method !== 'GET');
    expect(writes.map(({ path }) => path.split('/').at(-1))).toEqual(['access_tokens', 'access_tokens']);
    // Two pages each for the token alone, behind the proxy, and in the legacy controller.
    expect(github.calls.filter(({ path }) => path.endsWith('/runner-groups'))).toHaveLength(6);
  });

  test("each clears once it is mended, and a pool's own CA is enough to reach the server", async () => {
    isMended = true;
    await api.patch(scaleSet('b-uninstalled', ''), { spec: { githubConfigSecret: 'app' } });
    expect((await doctor({}, '--github')).findings).toEqual(
      matching(
        /^github-unreachable RunnerDeployment default\/site, GithubActionRunner default\/expired: .*SELF_SIGNED/,
      ),
    );
    expect((await doctor(trusting(), '--github')).findings).toEqual([]);
  });

  test('a rate limit is not taken for a missing permission, and ends the questions', async () => {
    const since = github.calls.length;
    github.intercept = (call) =>
      call.bearer === TOKENS.fine ? [403, { message: 'slow down' }, { 'retry-after': '3600' }] : answer(call);
    await api.create(scaleSet('e-other', 'acme/blog', { githubConfigSecret: 'fine' }));
    expect((await doctor(trusting(), '--github')).findings).toEqual(
      matching(/^github-unreachable .*e-fine, .*e-other: .*rate limit/),
    );
    expect(github.calls.slice(since).filter(({ bearer }) => bearer === TOKENS.fine)).toHaveLength(1);
  });
});
