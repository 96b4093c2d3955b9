import { IConstruct } from 'constructs';
import { withoutUnset } from './merge';
import { definitions } from './props.generated.json';
import { checkWritable } from './writable';
import { Definitions } from '../../crd-gen/generate/inline';
import { problemsOf, Report, ValidationError } from '../../rules/problem';
import { SCALE_SET_RULES } from '../../rules/scale-set-rules';
import { checkValue, Types } from '../../rules/schema';
import { typesWith } from '../../rules/types';

/** The wire types and this folder's own, by which the factories check their options. */
export const COMMON_TYPES = typesWith(definitions as Definitions, SCALE_SET_RULES);

/** Runs checks, and throws all that they report in the name of a construct. */
export function validate(construct: IConstruct, check: (report: Report) => void): void {
  const problems = problemsOf(check);
  if (problems.length) throw new ValidationError(construct.node.path, problems);
}

export function refuse(construct: IConstruct, ...problem: Parameters<Report>): void {
  validate(construct, (report) => report(...problem));
}

/**
 * Throws unless the props have the declared shape and every string in them survives synthesis. It gives a copy, so
 * that what the caller changes later cannot reach the output unchecked.
 */
export function validateProps<Props>(construct: IConstruct, props: Props, typeName: string, types: Types): Props {
  validate(construct, (report) => checkValue(props, `props.${typeName}`, types, report));
  validate(construct, (report) => checkWritable(props, report));
  return withoutUnset(props);
}
