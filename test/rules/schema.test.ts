import { CODES } from '../../src/rules/codes';
import { formatProblem, problemsOf } from '../../src/rules/problem';
import { checkValue } from '../../src/rules/schema';
import { WIRE_TYPES } from '../../src/rules/types';

const RUNNER = { name: 'runner', image: 'runner' };
const problemsIn = (container) =>
  problemsOf((report) => checkValue({ containers: [{ ...RUNNER, ...container }] }, 'k8s.PodSpec', WIRE_TYPES, report));

test('codes are kebab-case words', () => {
  expect(Object.keys(CODES).filter((code) => !/^[a-z]+(-[a-z]+)*$/.test(code))).toEqual([]);
});

test.each([
  ['required', { name: undefined }],
  ['unknown-field', { imagePolicy: 'Always' }],
  ['wrong-type', { args: 'run' }],
  ['wrong-type', { args: [null] }],
  ['not-an-option', { imagePullPolicy: 'Often' }],
  ['invalid', { image: 'Not An Image' }],
  ['out-of-range', { ports: [{ containerPort: 0 }] }],
  ['missing-reference', { volumeMounts: [{ name: 'work', mountPath: '/work' }] }],
  ['request-limit', { resources: { requests: { cpu: 2 }, limits: { cpu: 1 } } }],
])('%s is the code for %j', (code, container) => {
  expect(problemsIn(container).map((problem) => problem.code)).toEqual([code]);
});

test('a consequence is a field of its own, and is read out after the message', () => {
  const [problem] = problemsIn({ securityContext: { runAsUser: 0, runAsNonRoot: true } });
  expect(problem).toMatchObject({ code: 'runs-as-root', consequence: 'it never starts' });
  expect(formatProblem(problem)).toBe(
    'containers[runner].securityContext runs as user 0 under runAsNonRoot, so it never starts; set runAsNonRoot to false',
  );
});

test('the edit distance is loaded for a typo, and not for a good value', () => {
  const load = jest.fn(() => jest.requireActual('damerau-levenshtein'));
  jest.resetModules();
  jest.doMock('damerau-levenshtein', load);
  const fresh = jest.requireActual('../../src/rules/schema');
  const fixesFor = (value) =>
    problemsOf((report) => fresh.checkValue(value, 'k8s.Container', WIRE_TYPES, report)).map(({ fix }) => fix);

  expect(fixesFor(RUNNER)).toEqual([]);
  expect(load).not.toHaveBeenCalled();
  expect(fixesFor({ ...RUNNER, agrs: [] })).toEqual(['did you mean args?']);
  expect(load).toHaveBeenCalled();
});
