import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { GitHubAuth } from '../../src';
import { asLines, asMarkdown } from '../../src/cli/cluster/plan-output';
import { toYamlStream } from '../../src/manifests';
import { planOf } from '../cluster/plan/offline';
import { legacyPools, scaleSets, TOKEN } from '../cluster/support/fleets';
import { secret } from '../cluster/support/objects';
import { withManifests } from '../cluster/support/run';
import { actionsRunners } from '../support/cli';
import { useScratch } from '../support/paths';

const asText = (result) =>
  asLines(result)
    .map(({ text }) => text)
    .join('\n');

const scratch = useScratch();
const folderOf = (objects: object[]) => withManifests(scratch(), objects);
/** With no PATH there is no kubectl. */
const plan = (...args: string[]) => actionsRunners(['plan', ...args], { env: {} });

const pool = (spec: object, name = 'a'): any => ({
  apiVersion: 'actions.github.com/v1alpha1',
  kind: 'AutoscalingRunnerSet',
  metadata: { name, namespace: 'ci' },
  spec: { githubConfigUrl: 'https://github.com/acme', ...spec },
});
const withRunner = (runner: object, name?: string) =>
  pool({ template: { spec: { containers: [{ name: 'runner', ...runner }] } } }, name);

describe('a new image, two removed pools and two renamed', () => {
  const [x, y] = [{ runsOn: 'x' }, { runsOn: 'y' }];
  let [before, after] = ['', ''];
  beforeAll(() => {
    before = folderOf(scaleSets({ same: {}, image: {}, gone1: {}, gone2: {}, old1: x, old2: y }));
    after = folderOf(scaleSets({ same: {}, image: { image: 'r:2' }, new1: x, new2: y }));
  });

  test('as Markdown fits one screen, with what is unsafe first', () => {
    const { status, stdout, stderr } = plan(after, '--from', before, '--format', 'markdown');
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(stdout).toMatch(
      /^### Runner plan: 2 unsafe changes\n\n- \*\*Unsafe:\*\* .*ci\/old1.*Safe way.*\n- .*\n\n\| Pool /,
    );
    expect(stdout).toContain(
      '| AutoscalingRunnerSet `ci/image` | runners replaced | `image: r:1 → r:2` | Running jobs finish',
    );
    expect(stdout).toMatch(
      /\nPools: 4 deleted, 1 with runners replaced, 2 created, 1 unchanged. \d+ other objects unchanged.\n$/,
    );
    expect(stdout.split('\n').length).toBeLessThan(20);
  });

  test('as JSON has every pool of either side', () => {
    const { pools } = JSON.parse(plan(after, '--from', before, '--format', 'json').stdout);
    expect(pools.map(({ name, effect, unsafe }: any) => `${name} ${effect} ${unsafe}`).sort()).toEqual([
      ...['gone1 delete false', 'gone2 delete false', 'image runners false', 'new1 create true', 'new2 create true'],
      ...['old1 delete true', 'old2 delete true', 'same none false'],
    ]);
    expect(pools[2].reasons).toEqual(['runsOn: x', expect.stringContaining('would share the scale set')]);
    expect(pools[0]).toMatchObject({ kind: 'AutoscalingRunnerSet', namespace: 'ci', reasons: [] });
  });
});

test('cancelled jobs are not unsafe, but come first and get a warning', async () => {
  const fleet = (image: string) => legacyPools({ build: { image }, set: { image, drainTimeoutMinutes: 0 } });
  const result = await planOf(fleet('r:1'), fleet('r:2'));
  expect(result.unsafe).toEqual([]);
  expect(asText(result)).toMatch(/^Pools\n {2}RunnerSet ci\/set: runners replaced \(cancels running jobs\)\n/);
  expect(asText(result).split('\n').at(-2)).toBe('WARNING: This change cancels running jobs in ci/set.');
  expect(asMarkdown(result)).toMatch(
    /^### Runner plan\n\n\*\*Warning:\*\* This change cancels running jobs in ci\/set/,
  );
  expect(asMarkdown(result)).toContain('| **runners replaced (cancels running jobs)** |');
});

test('the same objects, saved in another way, are no change', () => {
  const objects = scaleSets({ a: {} });
  const other = scratch();
  writeFileSync(
    join(other, 'a.YML'),
    `\ufeff# Saved\n---\n${toYamlStream([...objects].reverse())}---\n`.replaceAll('\n', '\r\n'),
  );
  expect(plan(folderOf(objects), '--from', other)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^No changes/),
  });
});

test('an empty earlier folder makes everything new; other bad input is refused', () => {
  const folder = folderOf([pool({})]);
  expect(plan(folder, '--from', scratch())).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('ci/a: created'),
  });
  expect(plan(scratch(), '--from', folder)).toMatchObject({ status: 1, stdout: '' });
  expect(plan(folder, '--from', join(folder, 'absent')).stderr).toMatch(/^error: .*absent: no such file.*\n$/);
  expect(plan(folder, '--format', 'xml').status).toBe(2);
  expect(plan(folder, '--from', folder, '--context', 'production').status).toBe(2);
});

test('no credential or its base64 appears, wherever it stands', async () => {
  const side = (n: number) => [
    ...scaleSets({ inline: { auth: GitHubAuth.token(TOKEN + n) } }),
    secret('own', 'ci', { key: `opaque-canary-${n}` }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'own', namespace: 'ci' }, data: { a: `canary${n}` } },
    pool({ githubConfigSecret: `ghp_pastedCanary${n}`, proxy: { http: { url: `http://me:canary${n}@proxy` } } }, 'b'),
    withRunner({
      args: ['--password', `canary${n}`],
      env: [
        { name: 'DB_PASSWORD', value: `canary${n}` },
        { name: `NEW${n}_TOKEN`, value: `canary${n}` },
        { name: 'COPIED', value: `is opaque-canary-${n}` },
        { name: 'ENCODED', value: btoa(`opaque-canary-${n}`) },
        { name: 'PACKED', value: btoa(`ghp_packedCanary${n}`) },
      ],
    }),
    withRunner({ env: [0, 1].map(() => ({ name: 'NPM_TOKEN', value: `canary${n}` })) }, 'twice'),
  ];
  const result = await planOf(side(1), side(2));
  expect(result.pools.map(({ effect }) => effect)).toEqual(Array(4).fill('runners'));
  expect(result.pools[2].reasons).toContain('env.DB_PASSWORD: changed');
  const all = [JSON.stringify(result), asText(result), asMarkdown(result)].join();
  const decoded = all.match(/[\w+/]{12,}/g)!.map((word) => Buffer.from(word, 'base64').toString());
  expect(all + decoded).not.toMatch(/canary/i);
});

test("users' text stays text in Markdown", async () => {
  const markup = ['`', '``', '|', '\n', ' ', '\\', '<b>', '@team', '#1', '[a](b)', '*', ':+1:', 'www.a.com', 'a'];
  const text = fc.array(fc.constantFrom(...markup), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));
  const staysText = async (given: string) => {
    const named = { runnerScaleSetName: given };
    const markdown = asMarkdown(
      await planOf(
        [pool(named, 'old'), withRunner({}, 'z')],
        [pool(named, given), withRunner({ env: [{ name: given, value: given }] }, 'z')],
      ),
    );
    const outside = markdown.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '').replace(/^### |\*\*|<br>/g, '');
    expect(outside).not.toMatch(/[`<@#[*\\]|:\+|www/);
    const rows = markdown.split('\n').filter((line) => line.startsWith('|'));
    expect(rows.map((row) => row.split(/(?<!\\)\|/).length)).toEqual(Array(5).fill(6));
  };
  await fc.assert(fc.asyncProperty(text, staysText), { seed: 13, numRuns: 100 });
});

test('Markdown for a large fleet fits a comment, and pools that change alike share a row', async () => {
  const fleet = (image: (index: number) => string) =>
    Array.from({ length: 1000 }, (_, index) => withRunner({ image: image(index) }, `pool-${index}`));
  const markdownOf = async (image: (index: number) => string) =>
    asMarkdown(
      await planOf(
        fleet(() => 'r:old'),
        fleet(image),
      ),
    );
  expect(await markdownOf(() => 'r:new')).toContain('`ci/pool-9`, and 990 more | runners replaced |');
  const varied = await markdownOf((index) => `r:${index}`);
  expect(varied.length).toBeLessThan(65_536);
  expect(varied).toMatch(/And \d+ more/);
});

test('pools that change alike share an entry', async () => {
  const fleet = (image: string) => scaleSets({ a: { image }, b: { image }, c: { image: `${image}-c` } });
  expect(asText(await planOf(fleet('r:1'), fleet('r:2'))).match(/^ {2}\w.*/gm)).toEqual([
    '  AutoscalingRunnerSet ci/a, ci/b: runners replaced',
    '  AutoscalingRunnerSet ci/c: runners replaced',
  ]);
});
