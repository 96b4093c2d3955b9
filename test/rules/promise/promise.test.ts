import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { REFUSED, REPEATED_KEYS, TAKEN, TIME_ZONES } from './examples';
import { anyCase, Case } from './generate';
import { Judge } from './judge';
import { SUBJECTS, synthesise } from './subjects';
import { FindingWith } from '../../../src/rules/finding';
import { ValidationError } from '../../../src/rules/problem';
import { TIME_ZONE } from '../../../src/rules/time-zone';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';

const { PROMISE_SEED = '1', PROMISE_CASES = '2500', PROMISE_REPORT } = process.env;
const AT_ONCE = 4;

// To learn what the server would have said of refused props, they are synthesised again without its rules.
const mockRules = { areOn: true };
jest.mock('../../../src/rules/kubernetes-rules', () => {
  const rules = Object.entries<any>(jest.requireActual('../../../src/rules/kubernetes-rules').KUBERNETES_RULES);
  const switched = rules.map(([type, rule]) => [type, (...args) => mockRules.areOn && rule(...args)]);
  return { KUBERNETES_RULES: Object.fromEntries(switched) };
});

interface Outcome extends Case {
  /** Why synthesis refused it. */
  problems?: readonly FindingWith<'path'>[];
  isJudged: boolean;
  /** Why the server did. */
  refusal?: string;
}

/** Fields that the server drops unread, or that may go into no object here. A fault in them is still a fault. */
const UNSEEN =
  /"(clusterTrustBundle|fileKeyRef|stopSignal|ephemeralContainers|githubConfigSecret|serviceAccount|defaultResources)"|"image":\{/;

/** A rule that is stricter than the server says what goes wrong instead. */
function expectsRefusal({ props }: Case, problems: readonly FindingWith<'path'>[] = []) {
  return problems.some(({ consequence }) => !consequence) && !UNSEEN.test(JSON.stringify(props));
}

function attempt(input: Case, areOn: boolean): { objects?: any[]; problems?: readonly FindingWith<'path'>[] } {
  mockRules.areOn = areOn;
  try {
    return { objects: synthesise(input) };
  } catch (error) {
    if (error instanceof ValidationError) return { problems: error.problems };
    if (!areOn) return {};
    throw new Error(`${error} for ${JSON.stringify(input)}`, { cause: error });
  } finally {
    mockRules.areOn = true;
  }
}

describeWith(['cluster'], 'a real API server', () => {
  const judge = new Judge(useControlPlane());
  beforeAll(() => judge.start());
  describe('on examples', () => testExamples(judge));
  describe('on generated props', () => testGenerated(judge));
});

function testExamples(judge: Judge) {
  const scaleSet = (props: object) => synthesise({ construct: 'RunnerScaleSet', props });

  test.each(REFUSED)('refuses where synthesis says: %s', async (_, input) => {
    expect(await judge.refusalOf(attempt(input, false).objects!)).toMatch(/is (invalid|forbidden)/);
  });

  test.each(TAKEN)('takes %s', async (_, input) => {
    expect(await judge.refusalOf(synthesise(input))).toBeUndefined();
  });

  test.each(REPEATED_KEYS)('refuses a scale set in which %s', async (_, spec) => {
    const pool = scaleSet({}).find(({ kind }) => kind === 'AutoscalingRunnerSet');
    Object.assign(pool.spec.template.spec, spec);
    expect(await judge.refusalOf([pool])).toMatch(/^AutoscalingRunnerSet.*Duplicate value/);
  });

  test.each(TIME_ZONES)('agrees on the time zone "%s"', async (timeZone) => {
    const objects = scaleSet({ minRunnersSchedule: { timeZone: 'UTC', windows: [{ minRunners: 1 }] } });
    const job = objects.find(({ kind }) => kind === 'CronJob');
    job.spec.timeZone = timeZone;
    expect(TIME_ZONE.test(timeZone)).toBe(!(await judge.refusalOf([job])));
  });
}

function testGenerated(judge: Judge) {
  const outcomes: Outcome[] = [];

  beforeAll(
    async () => {
      const cases = fc.sample(anyCase, { seed: Number(PROMISE_SEED), numRuns: Number(PROMISE_CASES) }).values();
      const work = async () => {
        for (const input of cases) {
          const { problems, ...first } = attempt(input, true);
          const { objects } = expectsRefusal(input, problems) ? attempt(input, false) : first;
          outcomes.push({
            ...input,
            problems,
            isJudged: !!objects,
            refusal: objects && (await judge.refusalOf(objects)),
          });
        }
      };
      await Promise.all(Array.from({ length: AT_ONCE }, work));
      if (PROMISE_REPORT) writeFileSync(PROMISE_REPORT, outcomes.map((one) => `${JSON.stringify(one)}\n`).join(''));
    },
    Number(PROMISE_CASES) * 200,
  );

  test('the server refuses under 1% of what synthesises', () => {
    const synthesised = outcomes.filter(({ problems }) => !problems);
    const refused = synthesised.filter(({ refusal }) => refusal);
    expect(synthesised.length).toBeGreaterThan(outcomes.length / 10);
    expect(refused.length < synthesised.length / 100 ? [] : refused).toEqual([]);
  });

  // A few are faults in values that no server reads, such as a RunnerDeployment's selector.
  test('the server takes under 0.5% of what only its rules refuse', () => {
    const refused = outcomes.filter(({ problems, isJudged }) => problems && isJudged);
    const taken = refused.filter(({ refusal }) => !refusal);
    expect(refused.length).toBeGreaterThan(outcomes.length / 10);
    expect(taken.length < refused.length / 200 ? [] : taken).toEqual([]);
  });

  test.each(SUBJECTS.map(({ name }) => name))('the server takes some of %s, and refuses some', (name) => {
    const judged = outcomes.filter(({ construct, isJudged }) => construct === name && isJudged);
    expect(judged.some(({ refusal }) => !refusal)).toBe(true);
    expect(judged.some(({ refusal }) => refusal) || name === 'RunnerCrds').toBe(true);
  });
}
