import { DATA_KEY, DIRECT_PATH, DNS_LABEL, ENV_NAME, OBJECT_NAME, QUALIFIED_NAME, textFormat } from './formats';
import { show } from './problem';
import { amountOf } from './resources';
import { exactlyOne, isSet, needs, oneOf, orElse, ruleFor, unlessBlank, when } from './rule-table';
import { Rule } from './schema';
import { suggestOrList } from './suggest';
import * as k8s from '../k8s';

const IDENTITY = ['metadata.name', 'metadata.namespace', 'metadata.uid'];
const RESOURCE_FIELD = textFormat(
  'resource of a container',
  /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$/,
  'write it like limits.cpu',
);

/** A pod can read these fields of its own, and any one label or annotation. */
function podFields(what: string, fields: string[]): Rule {
  return ({ fieldPath }: k8s.ObjectFieldSelector, report) => {
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
    if (map ? QUALIFIED_NAME.test(map === 'labels' ? key : key.toLowerCase()) : fields.includes(fieldPath)) return;
    const fix = map ? `for the key, ${QUALIFIED_NAME.fix}` : suggestOrList(fieldPath, fields);
    report(['fieldPath'], 'invalid', `(${show(fieldPath)}) cannot be ${what}`, fix);
  };
}

const FIELD_AS_VARIABLE = podFields('a variable', [
  ...IDENTITY,
  ...['nodeName', 'serviceAccountName'].map((field) => `spec.${field}`),
  ...['hostIP', 'hostIPs', 'podIP', 'podIPs'].map((field) => `status.${field}`),
]);
export const FIELD_AS_FILE = podFields('a file', [...IDENTITY, 'metadata.labels', 'metadata.annotations']);

/** The server compares the divisor as it would print it, so `1024Ki` is `1Mi`, and `1024` is not `1Ki`. */
const checkDivisor: Rule = ({ resource, divisor }: k8s.ResourceFieldSelector, report) => {
  if (!isSet(divisor)) return;
  const isCpu = resource.endsWith('.cpu');
  const base = String(divisor).endsWith('i') ? 1024 : /e.*\d$/i.test(String(divisor)) ? 1 : 1000;
  const units = isCpu ? [0.001, 1] : [0, 1, 2, 3, 4, 5, 6].map((power) => base ** power);
  if ([0, ...units].includes(amountOf(divisor!))) return;
  const fix = isCpu ? 'use 1m or 1' : 'use 1, or one unit such as 1Mi or 1G';
  report(['divisor'], 'invalid', `(${show(divisor)}) does not go with ${show(resource)}`, fix);
};

/** For references in which the server takes a name that no object can have. */
export const POSSIBLE_NAME = unlessBlank(orElse('the pod never starts', OBJECT_NAME));
export const WHOLE_OBJECT = ruleFor<k8s.LocalObjectReference>({ name: POSSIBLE_NAME }, needs('name'));
const KEY_OF_OBJECT = ruleFor<k8s.SecretKeySelector>({ name: unlessBlank(OBJECT_NAME), key: DATA_KEY }, needs('name'));

/** What the API server demands of variables and of what they are read from. */
// prettier-ignore
export const ENV_RULES: Record<string, Rule> = {
  'k8s.EnvVar': ruleFor<k8s.EnvVar>({ name: ENV_NAME },
    when(({ value, valueFrom }) => value && valueFrom,
      '', 'conflict', 'sets both value and valueFrom', 'keep one of them')),
  'k8s.EnvVarSource': ruleFor<k8s.EnvVarSource>({ fieldRef: FIELD_AS_VARIABLE },
    exactlyOne('configMapKeyRef', 'secretKeyRef', 'fieldRef', 'resourceFieldRef', 'fileKeyRef')),
  'k8s.EnvFromSource': ruleFor<k8s.EnvFromSource>({ prefix: unlessBlank(ENV_NAME) },
    exactlyOne('configMapRef', 'secretRef')),
  'k8s.ConfigMapKeySelector': KEY_OF_OBJECT,
  'k8s.SecretKeySelector': KEY_OF_OBJECT,
  'k8s.ConfigMapEnvSource': WHOLE_OBJECT,
  'k8s.SecretEnvSource': WHOLE_OBJECT,
  'k8s.FileKeySelector': ruleFor<k8s.FileKeySelector>({ key: ENV_NAME, volumeName: DNS_LABEL, path: DIRECT_PATH }),
  'k8s.ObjectFieldSelector': ruleFor<k8s.ObjectFieldSelector>({ apiVersion: unlessBlank(oneOf('v1')) }),
  'k8s.ResourceFieldSelector': ruleFor<k8s.ResourceFieldSelector>({ resource: RESOURCE_FIELD }, checkDivisor),
};
