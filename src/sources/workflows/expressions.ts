// GitHub's own library parses expressions and computes what is known. This adds the values that only a run can tell.
import type { data, Expr } from '@actions/expressions' with { 'resolution-mode': 'import' };
import { combined, isKnown, oneOf, optionsOf, propertyOf, UNKNOWN } from './values';
import { bundled } from '../../bundled';
import { getOrAdd, isMapping } from '../../manifests/values';

/** The contexts that a file can show. Each is a mapping, or UNKNOWN. */
export interface Contexts {
  readonly matrix: unknown;
  readonly inputs: unknown;
}

/** Braces in quotes do not end an expression. */
const EXPRESSION = /\$\{\{((?:[^'}]|'[^']{0,2000}'|\}(?!\})){0,2000})\}\}/g;
const CONTEXTS = [
  'matrix',
  'inputs',
  'github',
  'needs',
  'vars',
  'strategy',
  'env',
  'secrets',
  'job',
  'runner',
  'steps',
];

/** No real label or image is this long. Nested calls could otherwise double a text at each level. */
const LONGEST_TEXT = 10_000;

const parsed = new Map<string, Expr | undefined>();

/** A value with its `${{ }}` expressions replaced by what they may give. */
export function evaluate(value: unknown, contexts: Contexts): unknown {
  if (Array.isArray(value)) return value.map((item) => evaluate(item, contexts));
  if (isMapping(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, evaluate(field, contexts)]));
  }
  if (typeof value !== 'string' || !value.includes('${{')) return value;
  if (value.length > LONGEST_TEXT) return UNKNOWN;

  const parts = value.trim().split(EXPRESSION);
  const results = parts.map((part, index) => (index % 2 ? valueOf(parse(part), contexts) : part));
  // An expression that stands alone may give a list or a mapping.
  if (parts.length === 3 && !parts[0] && !parts[2]) return results[1];
  return combined(results, (all) => {
    if (all.some((part) => part === UNKNOWN || (part && typeof part === 'object'))) return UNKNOWN;
    const text = all.join('');
    return text.length > LONGEST_TEXT || text.includes('${{') ? UNKNOWN : text;
  });
}

/** Nothing for an expression that GitHub refuses, or that is newer than its library. */
function parse(text: string): Expr | undefined {
  const { Lexer, Parser } = bundled('expressions');
  return getOrAdd(parsed, text, () =>
    orElse(undefined, () => new Parser(new Lexer(text).lex().tokens, CONTEXTS, []).parse()),
  );
}

function valueOf(node: Expr | undefined, contexts: Contexts): unknown {
  const { ast, TokenType } = bundled('expressions');
  const of = (inner: Expr): unknown => valueOf(inner, contexts);
  if (node instanceof ast.Literal) return plain(node.literal);
  if (node instanceof ast.Grouping) return of(node.group);
  if (node instanceof ast.ContextAccess) return propertyOf({ ...contexts, [UNKNOWN]: true }, node.name.lexeme);
  if (node instanceof ast.IndexAccess) {
    const parts = [of(node.expr), of(node.index)];
    return combined(parts, ([value, key]) => (key === UNKNOWN ? UNKNOWN : propertyOf(value, String(key))));
  }
  if (node instanceof ast.Logical) {
    const stopsAt = node.operator.type === TokenType.OR;
    return node.args
      .map(of)
      .reduceRight((rest, first) =>
        oneOf(optionsOf(first).flatMap((one) => truthsOf(one).map((truth) => (truth === stopsAt ? one : rest)))),
      );
  }
  if (node instanceof ast.FunctionCall) {
    const args = node.args.map(of);
    if (node.functionName.lexeme.toLowerCase() === 'case') return caseOf(args);
    return computed(args, (literals) => new ast.FunctionCall(node.functionName, literals));
  }
  if (node instanceof ast.Unary) return computed([of(node.expr)], ([only]) => new ast.Unary(node.operator, only));
  if (!(node instanceof ast.Binary)) return UNKNOWN;
  return computed([node.left, node.right].map(of), ([left, right]) => new ast.Binary(left, node.operator, right));
}

/** `case(condition, value, …, otherwise)`. */
function caseOf([condition, value, ...rest]: unknown[]): unknown {
  if (!rest.length) return condition;
  const otherwise = caseOf(rest);
  return oneOf(
    optionsOf(condition)
      .flatMap(truthsOf)
      .map((truth) => (truth ? value : otherwise)),
  );
}

/** Lists and mappings are true in GitHub's expressions, as in JavaScript. */
function truthsOf(value: unknown): boolean[] {
  return value === UNKNOWN ? [true, false] : [Boolean(value)];
}

/** What GitHub's evaluator gives for an operation on some values. */
function computed(values: unknown[], operation: (literals: Expr[]) => Expr): unknown {
  const { ast, data: types, Evaluator } = bundled('expressions');
  const compute = (known: unknown[]): unknown => {
    const literals = known.map(
      (one) => new ast.Literal(JSON.parse(JSON.stringify(one ?? null), types.reviver), undefined!),
    );
    const result = plain(new Evaluator(operation(literals), new types.Dictionary()).evaluate());
    return typeof result === 'string' && result.length > LONGEST_TEXT ? UNKNOWN : result;
  };
  return combined(values, (all) => (all.every(isKnown) ? orElse(UNKNOWN, () => compute(all)) : UNKNOWN));
}

function plain(value: data.ExpressionData): unknown {
  return JSON.parse(JSON.stringify(value, bundled('expressions').data.replacer));
}

function orElse<T, U>(fallback: U, attempt: () => T): T | U {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}
