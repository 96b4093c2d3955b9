import { checkText, RELATIVE_PATH, TextFormat, textFormat } from './formats';
import { Report, show, within } from './problem';
import { each, ruleFor } from './rule-table';
import { labelKeysRule } from './scheduling-rules';
import * as k8s from '../k8s';
import { allContainers } from '../upstream';

// Rules that relate a pod's labels and annotations to its spec.

const POD_SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const CONTAINER_SECCOMP = 'container.seccomp.security.alpha.kubernetes.io/';
const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';

const PROFILES = 'use runtime/default, unconfined or localhost/NAME';
const APP_ARMOR_PROFILE = textFormat('profile', /^(runtime\/default$|unconfined$|localhost\/|$)/, PROFILES);
const SECCOMP_PROFILE: TextFormat = {
  what: 'profile',
  test: (text) =>
    /^((runtime|docker)\/default|unconfined)$/.test(text) ||
    (text.startsWith('localhost/') && RELATIVE_PATH.test(text.slice('localhost/'.length))),
  fix: PROFILES,
};
const DELETION_COST: TextFormat = {
  what: 'cost',
  test: (text) => /^(0|-\d+|[1-9]\d*)$/.test(text) && BigInt.asIntN(32, BigInt(text)) === BigInt(text),
  fix: 'use a whole number of 32 bits, with no "+" or leading zero',
};
const TOLERATIONS = textFormat('list', /^(\s*(\[.*\]|null)\s*)?$/s, "use the pod's tolerations instead");

/** The annotations that the server reads, by their key or, for those that name a container, its prefix. */
const FORMATS = new Map([
  [POD_SECCOMP, SECCOMP_PROFILE],
  [CONTAINER_SECCOMP, SECCOMP_PROFILE],
  [APP_ARMOR, APP_ARMOR_PROFILE],
  ['controller.kubernetes.io/pod-deletion-cost', DELETION_COST],
  ['scheduler.alpha.kubernetes.io/tolerations', TOLERATIONS],
]);

export function checkPodAnnotations(
  annotations: Record<string, string>,
  spec: k8s.PodSpec | undefined,
  report: Report,
): void {
  for (const [key, value] of Object.entries(annotations)) {
    const expected = FORMATS.get(key) ?? FORMATS.get(key.slice(0, key.indexOf('/') + 1));
    if (expected) checkText(value, expected, [key], report);
    if (key === 'kubernetes.io/config.mirror') report([key], 'forbidden', "is for a kubelet's own pods", 'remove it');
  }
  if (spec) checkProfiles(annotations, spec, report);
}

function checkProfiles(annotations: Record<string, string>, spec: k8s.PodSpec, report: Report): void {
  const compare = (key: string, profile: k8s.SeccompProfile | undefined): void => {
    if (!profile || annotations[key] === undefined) return;
    const names = { Unconfined: 'unconfined', RuntimeDefault: 'runtime/default' };
    const expected = names[profile.type as keyof typeof names] ?? `localhost/${profile.localhostProfile}`;
    if (annotations[key].replace(/^docker\//, 'runtime/') === expected) return;
    const message = `(${show(annotations[key])}) contradicts the security context's ${profile.type}`;
    report([key], 'conflict', message, 'remove it, and set the profile in the security context');
  };
  compare(POD_SECCOMP, spec.securityContext?.seccompProfile);
  const containers = allContainers(spec);
  for (const { name, securityContext } of containers) {
    compare(CONTAINER_SECCOMP + name, securityContext?.seccompProfile);
    compare(APP_ARMOR + name, securityContext?.appArmorProfile);
  }
  for (const key of Object.keys(annotations).filter((name) => name.startsWith(APP_ARMOR))) {
    if (containers.some(({ name }) => APP_ARMOR + name === key)) continue;
    report([key], 'missing-reference', 'names no container of the pod', "end it with a container's name");
  }
}

function checkLabelKeys(labels: Record<string, string>, spec: k8s.PodSpec, report: Report): void {
  const term = labelKeysRule(labels);
  const terms = ruleFor<k8s.PodAffinity>({
    requiredDuringSchedulingIgnoredDuringExecution: each(term),
    preferredDuringSchedulingIgnoredDuringExecution: each(ruleFor({ podAffinityTerm: term })),
  });
  const affinity = ruleFor<k8s.Affinity>({ podAffinity: terms, podAntiAffinity: terms });
  ruleFor<k8s.PodSpec>({ affinity, topologySpreadConstraints: each(term) })(spec, report);
}

export function checkPodTemplate({ metadata, spec }: k8s.PodTemplateSpec, report: Report): void {
  if (metadata?.annotations) checkPodAnnotations(metadata.annotations, spec, within(report, 'metadata', 'annotations'));
  if (spec?.affinity || spec?.topologySpreadConstraints) {
    checkLabelKeys(metadata?.labels ?? {}, spec, within(report, 'spec'));
  }
}
