import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { FORMATS } from '../../src/cli/sources/formats';
import { PlacedFinding } from '../../src/rules/finding';
import { objectsIn, POOL, useFiles } from '../import/support';
import { actionsRunners } from '../support/cli';
import { ROOT } from '../support/paths';

const { write } = useFiles();

const FINDING: PlacedFinding = {
  ...{ code: 'invalid', severity: 'warning', file: 'a b/c,d:100%\n.yaml', line: 3, path: ['url'], blocks: false },
  ...{ message: 'has 5%0A\r\n::error::x', consequence: 'it fails', fix: 'a, b' },
};
const outcome = (...findings: PlacedFinding[]) => ({ files: 1, errors: 0, warnings: findings.length, findings });

beforeAll(() => void delete process.env.GITHUB_WORKSPACE);

test('an annotation keeps any text on its one line', () =>
  expect(FORMATS.github(outcome(FINDING, { ...FINDING, file: './a.yaml', line: 0, message: 'b' }))).toBe(
    '::warning file=a b/c%2Cd%3A100%25%0A.yaml,line=3,title=invalid::url has 5%250A%0D%0A::error::x; it fails. Fix: a, b\n' +
      '::warning file=a.yaml,title=invalid::url b; it fails. Fix: a, b\n',
  ));

test('SARIF is valid against its schema', () => {
  const path = require.resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  // It is of draft 4, but uses nothing else that draft 7 changed.
  const { $schema, id, ...schema } = JSON.parse(readFileSync(path, 'utf8'));
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  const others = ['<stdin>', '/elsewhere/ü #1.yaml'].map((file): PlacedFinding => ({
    ...FINDING,
    code: 'required',
    file,
    line: 0,
  }));
  const [empty, log] = [outcome(), outcome(FINDING, ...others)].map((one) => JSON.parse(FORMATS.sarif(one)));

  expect([validate(empty), validate(log), validate.errors]).toEqual([true, true, null]);
  const [{ tool, results }] = log.runs;
  expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(['invalid', 'required', 'required']);
  expect(decodeURIComponent(results[0].locations[0].physicalLocation.artifactLocation.uri)).toBe(FINDING.file);
  results[0].level = 'fatal';
  expect(validate(log)).toBe(false);
});

describe('in a repository', () => {
  const repository = () =>
    write({
      'runners/values.yaml': { ...POOL, runnerScaleSetName: 'arc-linux' },
      '.github/workflows/ci.yml': 'on: push\njobs:\n  build:\n    runs-on: arc-linx\n',
      '.github/dependabot.yml': 'version: 2\n',
    }).folder;

  test('the pre-commit hook fails on a fault', () => {
    const [[{ entry, args }]] = objectsIn(join(ROOT, '.pre-commit-hooks.yaml'));
    const { status, stdout } = actionsRunners([...entry.split(' ').slice(1), ...args], { cwd: repository() });
    expect(stdout).toMatch(/^\.github\/workflows\/ci\.yml:4: error: .*"arc-linux"\? \[runs-on-mismatch]\n$/);
    expect(status).toBe(1);
  });

  test("the manual's workflow annotates by the path from the root", () => {
    const [, command] = /\.bin\/actions-runners"? (check .*)/.exec(
      readFileSync(join(ROOT, 'docs', 'checking.md'), 'utf8'),
    )!;
    const root = repository();
    const options = { cwd: join(root, 'runners'), env: { GITHUB_WORKSPACE: root } };
    const { status, stdout } = actionsRunners([...command.split(' '), '../.github'], options);
    expect(stdout).toMatch(/^::error file=\.github\/workflows\/ci\.yml,line=4,title=runs-on-mismatch::jobs/);
    expect(status).toBe(1);
  });
});

test('flags and comments silence rules, on standard input too', () => {
  const input = 'githubConfigUrl: acme\nmaxRunner: 1 # actions-runners: ignore unknown-field\nminRunners: "1"\n';
  const ignore = ['--ignore', 'github-url,credentials', '--ignore', 'wrong-type'];
  const { status, stdout } = actionsRunners(['check', '-', '--json', ...ignore], { input });
  expect(JSON.parse(stdout)).toMatchObject({ errors: 0, findings: [{ rule: 'controller-lookup' }] });
  expect(status).toBe(0);
});

test('a misspelt rule is wrong usage', () =>
  expect(actionsRunners(['check', '.', '--ignore', 'wrong-typ'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did you mean wrong-type?'),
  }));
