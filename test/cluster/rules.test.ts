import { execFileSync } from 'node:child_process';
import { Testing } from 'cdk8s';
import fc from 'fast-check';
import { APP_KEY } from './support/certificates';
import { secret } from './support/objects';
import { GaroOperator, GitHubAuth } from '../../src';
import { explainFailure } from '../../src/cluster/client/refusals';
import { Schema } from '../../src/crd-gen/schema';
import { controllersAmong, versionOfImage } from '../../src/fleet/controllers';
import { needsOf } from '../../src/fleet/needs';
import { prunedFields } from '../../src/rules/change/crds';
import { shellLine } from '../../src/rules/shell';
import { deletesPool } from '../../src/upstream/scale-set';

test.each([
  ['0.14.2', '0.14.0', false],
  ['0.14.2', '0.14', false],
  ['0.14.2', '0.14.3-rc.1', false],
  ['0.14.2', '0.13.1', true],
  ['0.14.2', '1.14.2', true],
  ['0.14.2', 'v0.14.2', true],
  ['0.14.2', undefined, true],
  ['0.10.1', '0.10.0', true],
  ['canary-1a2b', '0.1.0', false],
  [undefined, '0.1.0', false],
])('controller %s deletes a pool labelled %s: %s', (controller, label, deletes) => {
  expect(deletesPool(controller, label)).toBe(deletes);
});

test.each([
  ['mirror:5000/arc:0.14.2', '0.14.2'],
  ['arc:v0.27.6@sha256:0123', '0.27.6'],
  ['arc:0.14.2-patched', '0.14.2'],
  ['mirror:5000/arc@sha256:0123', undefined],
  ['arc:latest', undefined],
])('the image %s has the version %s', (image, version) => {
  expect(versionOfImage(image)).toBe(version);
});

test.each([
  [{ args: ['--auto-scaling-runner-set-only', '-watch-single-namespace', 'ci'] }, ['scale-set', ['ci', 'home']]],
  [
    { command: ['/manager'], args: ['--docker-image=dind', '--watch-namespace=a', '--watch-namespace=b'] },
    ['legacy', ['b']],
  ],
  [{ image: 'summerwind/actions-runner-controller:v0.27.6', args: ['--watch-namespace='] }, ['legacy', undefined]],
  [{ image: 'github-actions-runner-operator', env: [{ name: 'WATCH_NAMESPACE', value: 'a,b' }] }, ['garo', ['a', 'b']]],
  [{ image: 'summerwind/actions-runner-controller:v0.27.6', command: ['/github-webhook-server'] }, undefined],
  [{ image: 'github-actions-runner-operator', args: null, env: null }, ['garo', undefined]],
  [{ image: 'nginx', command: ['/manager'] }, undefined],
])('the container %j is the controller %j', (container, expected) => {
  const spec = { template: { spec: { containers: [{ name: 'manager', ...container }] } } };
  const [found] = controllersAmong([
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'any', namespace: 'home' }, spec },
  ]);
  expect(found && [found.family, found.watched]).toEqual(expected);
});

test("the garo operator's App may have either set of keys, but must have one", () => {
  const { apiObject } = new GaroOperator(Testing.chart(), 'Garo', { auth: GitHubAuth.fromSecretName('app') });
  const { fault } = needsOf(apiObject.toJson()).find(({ isCredential }) => isCredential)!;
  expect(fault({ github_app_id: '1', github_app_private_key: APP_KEY })).toBeUndefined();
  expect(fault({ GITHUB_APP_INTEGRATION_ID: '1', GITHUB_APP_PRIVATE_KEY: APP_KEY })).toBeUndefined();
  expect(fault({ GITHUB_APP_INTEGRATION_ID: '1', GITHUB_APP_PRIVATE_KEY: 'a' })).toMatch(
    /^GITHUB_APP_PRIVATE_KEY is not/,
  );
  expect(fault({ github_token: 'ghp_a' })).toMatch(/^github_app_id must be digits/);
});

test('a shell reads a printed command as the words that it was made from', () => {
  const character = fc.constantFrom(...'ab \'"\\$`!*?~#&;|<>(){}[]=\né');
  const words = fc.sample(fc.string({ unit: character }), { seed: 1, numRuns: 500 });
  const echoed = execFileSync('sh', ['-c', shellLine('printf', '%s\\0', ...words)], { encoding: 'utf8' });
  expect(echoed.split('\0')).toEqual([...words, '']);
});

test("no Secret's value survives in kubectl's error, however kubectl spells it", () => {
  const spellings = fc.constantFrom(String, btoa, JSON.stringify);
  fc.assert(
    fc.property(fc.stringMatching(/^[a-z"\\+.$]{0,20}$/), spellings, (suffix, spell) => {
      const token = `ghp_${suffix}`;
      const { message } = explainFailure(`Error from server (Invalid): bad value ${spell(token)}!`, [
        secret('a', 'ci', { token }),
      ]);
      expect(message).toMatch(/bad value "?\[redacted\]"?!$/);
    }),
    { seed: 1 },
  );
});

describe('pruning', () => {
  const schemaOf = (value: unknown): Schema =>
    typeof value === 'object'
      ? { properties: Object.fromEntries(Object.entries(value!).map(([key, child]) => [key, schemaOf(child)])) }
      : {};
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(fc.constantFrom('a', 'b', 'constructor'), fc.oneof({ maxDepth: 3 }, fc.nat(), tie('tree'))),
  }));

  test('exactly the fields that the schema lacks are lost', () => {
    fc.assert(
      fc.property(tree, tree, (spec: any, extra) => {
        expect(prunedFields({ kind: 'Any', spec }, schemaOf({ spec }))).toEqual([]);
        expect(prunedFields({ spec: { ...spec, extra } }, schemaOf({ spec }))).toEqual(['spec.extra']);
      }),
      { seed: 1 },
    );
  });

  test('maps and open objects keep unknown fields, but a declared field inside them prunes again', () => {
    const open = { 'x-kubernetes-preserve-unknown-fields': true, properties: { closed: {} } };
    const schema = { properties: { map: { additionalProperties: {} }, open } };
    expect(prunedFields({ map: { a: 1 }, open: { b: { c: 1 }, closed: { d: 1 } } }, schema)).toEqual(['open.closed.d']);
  });
});
