import { KUBERNETES_RULES } from './kubernetes-rules';
import { Rule, Types } from './schema';
import { Definitions } from '../crd-gen/generate/inline';
import { DEFINITIONS } from '../crds';

/** The core Kubernetes types and the controllers' wire types, with the rules that the API server applies. */
export const WIRE_TYPES: Types = { definitions: DEFINITIONS, rules: KUBERNETES_RULES };

/** The wire types and more: a folder's `props.generated.json`, and rules by the name of their definition. */
export function typesWith(definitions: Definitions, rules: Record<string, Rule> = {}): Types {
  return { definitions: { ...definitions, ...WIRE_TYPES.definitions }, rules: { ...WIRE_TYPES.rules, ...rules } };
}
