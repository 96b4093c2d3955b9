import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { GATED, REFUSED, REFUSED_ELSEWHERE, REPEATED_KEYS, TAKEN } from './promise/examples';
import { synthesise } from './promise/subjects';
import { DEFINITIONS } from '../../src/crds';
import { KUBERNETES_RULES } from '../../src/rules/kubernetes-rules';
import { ValidationError } from '../../src/rules/problem';
import { describeWith } from '../support/needs';
import { SHARED } from '../support/paths';

// promise/promise.test.ts holds the same examples against a real API server.

const scaleSet = (props: object) => () => synthesise({ construct: 'RunnerScaleSet', props });

test('every rule is for a type that exists', () => {
  expect(Object.keys(KUBERNETES_RULES).filter((type) => type.startsWith('k8s.') && !DEFINITIONS[type])).toEqual([]);
});

test.each([...REFUSED, ...REFUSED_ELSEWHERE])('synthesis says: %s', (words, input) => {
  expect(() => synthesise(input)).toThrow(words);
});

test.each(TAKEN)('synthesis takes %s', (_, input) => {
  expect(() => synthesise(input)).not.toThrow();
});

test.each(REPEATED_KEYS)('of runners and listeners, synthesis says: %s', (words, spec) => {
  expect(scaleSet({ template: { spec } })).toThrow(words);
  expect(scaleSet({ listenerTemplate: { spec } })).toThrow(words);
});

test('a custom resource takes no fraction as a number', () => {
  expect(scaleSet({ resources: { requests: { cpu: 0.5 } } })).toThrow('resources.requests.cpu (0.5) is not a whole');
});

test('an abbreviation is not a time zone', () => {
  const minRunnersSchedule = { timeZone: 'PST', windows: [{ minRunners: 1 }] };
  expect(scaleSet({ minRunnersSchedule })).toThrow(
    '("PST") is not a valid time zone; write it like America/Los_Angeles',
  );
});

test('what is behind a feature gate is left to a later Kubernetes', () => {
  expect(scaleSet({ ...GATED, kubernetesVersion: '1.34' })).toThrow('or set kubernetesVersion to 1.35 or later');
  expect(scaleSet({ ...GATED, kubernetesVersion: '1.35' })).not.toThrow();
});

describeWith(['shared'], 'props that an API server refused', () => {
  const lines = readFileSync(join(SHARED, 'cases/faults/server-refuses.jsonl'), 'utf8').trim().split('\n');
  // Admission, which is on by default, gives such a pod the account "default".
  const cases = lines
    .map((line) => JSON.parse(line))
    .filter(({ server }) => !/serviceAccountName is not set/.test(server));

  test.each(cases)('$construct: $server', (input) => {
    expect(() => synthesise(input)).toThrow(ValidationError);
  });
});
