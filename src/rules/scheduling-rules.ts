import { checkLabels, DNS_LABEL, LABEL_VALUE, OBJECT_NAME, QUALIFIED_NAME } from './formats';
import { Report, show } from './problem';
import { Clause, each, FILLED, isSet, oneOf, orElse, range, ruleFor, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import * as k8s from '../k8s';

type Term = Pick<k8s.PodAffinityTerm, 'labelSelector' | 'matchLabelKeys' | 'mismatchLabelKeys'>;

const WEIGHT = range(1, 100);
const LABEL_KEYS = each(QUALIFIED_NAME);

function checkToleration({ key, operator, value, effect, tolerationSeconds }: k8s.Toleration, report: Report): void {
  if (!key && operator !== 'Exists') report(['key'], 'required', 'is missing', 'set it, or use the operator Exists');
  if (value && operator === 'Exists') {
    const message = `(${show(value)}) does not go with the operator Exists`;
    report(['value'], 'conflict', message, 'remove it, or use the operator Equal');
  }
  if (isSet(tolerationSeconds) && effect !== 'NoExecute') {
    const message = `(${tolerationSeconds}) needs the effect NoExecute`;
    report(['tolerationSeconds'], 'conflict', message, 'set that effect, or remove it');
  }
}

function checkValueCount({ operator, values }: k8s.NodeSelectorRequirement, report: Report): void {
  const count = values?.length ?? 0;
  const [fits, fix] = /^(Not)?In$/.test(operator)
    ? [count > 0, 'give at least one']
    : /^(Exists|DoesNotExist)$/.test(operator)
      ? [count === 0, 'remove them']
      : [count === 1 || !/^[GL]t$/.test(operator), 'give exactly one'];
  if (!fits) report(['values'], 'conflict', `(${count} given) do not go with the operator ${show(operator)}`, fix);
}

// prettier-ignore
const NODE_FIELD = ruleFor<k8s.NodeSelectorRequirement>(
  { key: oneOf('metadata.name'), operator: oneOf('In', 'NotIn'), values: each(OBJECT_NAME) },
  when(({ values }) => values?.length !== 1, 'values', 'conflict', 'do not name one node', 'give each node a term'));

const NODE_LABEL = ruleFor<k8s.NodeSelectorRequirement>({ key: QUALIFIED_NAME, operator: FILLED }, checkValueCount);
const LABEL_VALUES = ruleFor<k8s.NodeSelectorTerm>({
  matchExpressions: each(ruleFor<k8s.NodeSelectorRequirement>({ values: each(LABEL_VALUE) })),
});

// prettier-ignore
const NEEDS_SELECTOR = when<Term>(
  (term) => (term.matchLabelKeys?.length || term.mismatchLabelKeys?.length) && !term.labelSelector,
  'labelSelector', 'required', 'is missing, and matchLabelKeys and mismatchLabelKeys add to it', 'set it, if only to {}');

/** The server adds each of `matchLabelKeys` that the pod has to the selector, which may then name it only once. */
export function labelKeysRule(labels: Record<string, string>): Clause<Term> {
  return ({ matchLabelKeys, labelSelector }, report) => {
    const keys = [
      ...Object.keys(labelSelector?.matchLabels ?? {}),
      ...(labelSelector?.matchExpressions ?? []).map(({ key }) => key),
      ...(matchLabelKeys ?? []).filter((key) => Object.hasOwn(labels, key)),
    ];
    const twice = matchLabelKeys?.find((key) => keys.indexOf(key) !== keys.lastIndexOf(key));
    if (twice) report(['matchLabelKeys'], 'duplicate', `would select by ${show(twice)} twice`, 'name it once');
  };
}

/** What the API server demands of tolerations, affinities and selectors, and a CRD does not. */
// prettier-ignore
export const SCHEDULING_RULES: Record<string, Rule> = {
  'k8s.Toleration': ruleFor<k8s.Toleration>({ key: unlessBlank(QUALIFIED_NAME), value: LABEL_VALUE }, checkToleration),
  'k8s.LabelSelector': ({ matchLabels }, report) => checkLabels(matchLabels, ['matchLabels'], report),
  'k8s.LabelSelectorRequirement': ruleFor<k8s.LabelSelectorRequirement>(
    { key: QUALIFIED_NAME, operator: oneOf('In', 'NotIn', 'Exists', 'DoesNotExist'), values: each(LABEL_VALUE) },
    checkValueCount),
  'k8s.NodeSelectorTerm': ruleFor<k8s.NodeSelectorTerm>({
    matchExpressions: each(NODE_LABEL), matchFields: each(NODE_FIELD),
  }),
  'k8s.NodeSelector': ruleFor<k8s.NodeSelector>({ nodeSelectorTerms: [FILLED, each(LABEL_VALUES)] }),
  'k8s.PreferredSchedulingTerm': ruleFor<k8s.PreferredSchedulingTerm>({
    weight: WEIGHT, preference: orElse('the scheduler cannot read it', LABEL_VALUES),
  }),
  'k8s.WeightedPodAffinityTerm': ruleFor<k8s.WeightedPodAffinityTerm>({ weight: WEIGHT }),
  'k8s.PodAffinityTerm': ruleFor<k8s.PodAffinityTerm>(
    { topologyKey: QUALIFIED_NAME, namespaces: each(DNS_LABEL), matchLabelKeys: LABEL_KEYS, mismatchLabelKeys: LABEL_KEYS },
    NEEDS_SELECTOR,
    when((term) => term.matchLabelKeys?.some((key) => term.mismatchLabelKeys?.includes(key)),
      'matchLabelKeys', 'conflict', 'share a key with mismatchLabelKeys', 'keep it in one of them')),
  'k8s.TopologySpreadConstraint': ruleFor<k8s.TopologySpreadConstraint>(
    {
      topologyKey: orElse('no node has it', QUALIFIED_NAME), maxSkew: range(1), minDomains: range(1),
      whenUnsatisfiable: FILLED, nodeAffinityPolicy: FILLED, nodeTaintsPolicy: FILLED, matchLabelKeys: LABEL_KEYS,
    },
    NEEDS_SELECTOR,
    when(({ minDomains, whenUnsatisfiable }) => minDomains && whenUnsatisfiable !== 'DoNotSchedule',
      'minDomains', 'conflict', 'needs whenUnsatisfiable: DoNotSchedule', 'set that, or remove it')),
};
