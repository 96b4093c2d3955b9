import { judgeChangelog } from './breaks';

const KEY = 'removed:cdk8s-actions-runners.RunnerScaleSet.runsOn';
const STEP = `- Use \`runsOnLabels\`. <!-- breaks: ${KEY} -->`;
const changelog = ({ steps = '', changes = '', earlier = '' }) =>
  ['## Unreleased', '### Upgrade steps', steps, '### Changes', changes, '## 1.0.0', '### Upgrade steps', earlier].join(
    '\n',
  );

test('a break passes with its upgrade step', () => {
  expect(judgeChangelog(changelog({ steps: STEP }), [KEY])).toEqual([]);
});

test.each([{}, { changes: STEP }, { earlier: STEP }])('it fails with none: %j', (parts) => {
  expect(judgeChangelog(changelog(parts), [KEY])).toEqual([expect.stringContaining(`<!-- breaks: ${KEY} -->`)]);
});

test('a step does not cover another break, and must have its own', () => {
  expect(judgeChangelog(changelog({ steps: STEP }), [`${KEY}Labels`])).toEqual([
    expect.stringContaining(`${KEY}Labels`),
    `${KEY} is listed, but is not broken`,
  ]);
});
