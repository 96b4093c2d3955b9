import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Call, Credential, Declaration } from './expression';
import { CHART_ID, Program } from './program';
import * as common from '../../constructs/common';
import { QUIET } from '../../constructs/common/warn';
import * as garo from '../../constructs/garo';
import * as legacy from '../../constructs/legacy';
import * as scaleSet from '../../constructs/scale-set';
import { isMapping } from '../../manifests';
import { FindingWith } from '../../rules/finding';
import { ValidationError } from '../../rules/problem';

const LIBRARY: Record<string, any> = { ...common, ...garo, ...legacy, ...scaleSet };

export interface Synthesis {
  readonly chart: Chart;
  /** What each construct refused. The chart is complete only when there is nothing here. */
  readonly refusals: Map<Declaration, readonly FindingWith<'path'>[]>;
}

/** Does what the printed program does, with the library itself. */
export function synthesize(
  { declarations }: Program,
  valueOf: (credential: Credential) => string,
  { isTrial = false, isQuiet = isTrial }: { isTrial?: boolean; isQuiet?: boolean } = {},
): Synthesis {
  const app = new App();
  app.node.setContext(QUIET, isQuiet);
  const chart = new Chart(app, CHART_ID);
  const made = new Map<Declaration, Construct>();
  const refusals: Synthesis['refusals'] = new Map();
  let isOrphan = false;

  function evaluate(value: unknown): unknown {
    if (value instanceof Credential) return value.isNumber ? Number(valueOf(value)) : valueOf(value);
    if (value instanceof Call) return invoke(value.method, value.args.map(evaluate));
    if (value instanceof Declaration) {
      isOrphan ||= !made.has(value);
      return made.get(value);
    }
    if (Array.isArray(value)) return value.map(evaluate);
    if (!isMapping(value)) return value;
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(fields.map(([key, field]) => [key, evaluate(field)]));
  }

  for (const declaration of declarations) {
    isOrphan = false;
    try {
      const props = evaluate(declaration.props);
      if (!isOrphan) made.set(declaration, invoke(declaration.maker, [chart, declaration.id, props]) as Construct);
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      refusals.set(declaration, error.problems);
    }
  }
  // These wait for the whole app, since a later construct may mend what they find.
  for (const [declaration, construct] of isTrial ? [] : made) {
    const problems = construct.node
      .validate()
      .map((message): FindingWith<'path'> => ({ severity: 'error', path: [], code: 'invalid', message, fix: '' }));
    if (problems.length) refusals.set(declaration, problems);
  }
  return { chart, refusals };
}

function invoke(maker: string, args: unknown[]): unknown {
  const [name, method] = maker.split('.');
  const type = LIBRARY[name];
  return method ? type[method](...args) : new type(...args);
}
