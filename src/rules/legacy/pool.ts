import { checkConfig, NO_SIDECAR } from './config';
import { hasDockerSidecar, LegacyPool } from './objects';
import { checkLegacyPod, checkOverwritten } from './pod';
import { checkSelector } from './selector';
import { statedPodOfRunner, statedPodOfSet } from './stated-pod';
import * as legacy from '../../apis/legacy';
import { SHORTHANDS } from '../../fleet/pods/legacy';
import * as k8s from '../../k8s';
import { KUBERNETES_MINOR, NAME_LIMIT } from '../../upstream/legacy';
import { checkWholeClaim } from '../claim-rules';
import { checkRange, checkText, DNS_LABEL, IMAGE } from '../formats';
import { KUBERNETES_RULES } from '../kubernetes-rules';
import { checkFieldsKnownIn } from '../newer-fields';
import { Report, show, within } from '../problem';
import { Rule } from '../schema';

/** For `checkValue` on legacy objects: their pods are incomplete, so `checkLegacyPool` judges them as completed. */
export const LEGACY_RULES: Record<string, Rule> = {
  'k8s.PodSpec': () => undefined,
  'k8s.PodTemplateSpec': () => undefined,
};

/**
 * What the webhooks, the controller or the API server would refuse in a pool that has passed `checkValue` with
 * LEGACY_RULES. `warn` gets the settings that have no effect.
 */
export function checkLegacyPool(pool: LegacyPool, report: Report, warn = report): void {
  const { kind, metadata, spec } = pool;
  if (metadata.name.length > NAME_LIMIT[kind]) {
    const message = `(${show(metadata.name)}) is too long for the labels of a ${kind}'s pods`;
    report(['metadata', 'name'], 'too-long', message, `use at most ${NAME_LIMIT[kind]} characters`);
  }
  checkRange(spec.replicas, 0, Infinity, ['spec', 'replicas'], report);
  checkSelector(pool, report);
  let pod: k8s.PodSpec;
  if (kind === 'RunnerSet') {
    if (metadata.name.includes('.')) {
      report(['metadata', 'name'], 'invalid', `(${show(metadata.name)}) cannot name a StatefulSet`, 'remove the dots');
    }
    pod = checkRunnerSet(spec, within(report, 'spec'), within(warn, 'spec'));
  } else {
    const path = ['spec', 'template', 'spec'];
    pod = checkRunnerSpec(spec.template.spec ?? {}, within(report, ...path), within(warn, ...path));
  }
  KUBERNETES_RULES['k8s.PodTemplateSpec']({ ...spec.template, spec: pod }, within(report, 'spec', 'template'));
}

/** For the spec of a single Runner, or of a RunnerDeployment's template. Gives the pod as completed. */
export function checkRunnerSpec(spec: legacy.RunnerSpec, report: Report, warn = report): k8s.PodSpec {
  checkConfig(spec, report, warn);
  checkShorthands(spec, report, warn);
  checkImage(spec, spec.containers, report);
  checkFieldsKnownIn(KUBERNETES_MINOR, spec, 'legacy.RunnerSpec', report);
  const pod = checkLegacyPod(statedPodOfRunner(spec, report), spec);
  checkOverwritten(statedPodOfRunner(spec, warn), spec);
  return pod;
}

function checkRunnerSet(spec: legacy.RunnerSetSpec, report: Report, warn: Report): k8s.PodSpec {
  const claims = (spec.volumeClaimTemplates ?? []).map((claim) => claim.metadata?.name ?? '');
  checkConfig(spec, report, warn);
  checkImage(spec, spec.template.spec?.containers, report);
  checkFieldsKnownIn(KUBERNETES_MINOR, spec, 'legacy.RunnerSetSpec', report);
  const pod = checkLegacyPod(statedPodOfSet(spec, report), spec, claims);
  checkOverwritten(statedPodOfSet(spec, warn), spec);
  checkText(spec.serviceName || undefined, DNS_LABEL, ['serviceName'], report);
  checkRange(spec.minReadySeconds, 0, Infinity, ['minReadySeconds'], report);
  checkRange(spec.ordinals?.start, 0, Infinity, ['ordinals', 'start'], report);

  spec.volumeClaimTemplates?.forEach((claim, index) => {
    const inClaim = within(report, 'volumeClaimTemplates', index);
    if (!claims[index]) inClaim(['metadata', 'name'], 'required', 'is missing', 'name the claim, and mount it');
    checkText(claims[index] || undefined, DNS_LABEL, ['metadata', 'name'], inClaim);
    checkWholeClaim(claim.spec ?? {}, within(inClaim, 'spec'));
  });
  if (spec.ordinals?.start && claims.length) {
    const message = `(${spec.ordinals.start}) renames the claims`;
    const consequence = 'the controller never passes their volumes on';
    report(['ordinals', 'start'], 'claim-ordinals', message, 'remove it', consequence);
  }

  const { serviceAccountName: inTemplate, restartPolicy, activeDeadlineSeconds } = spec.template.spec ?? {};
  if (activeDeadlineSeconds) {
    report(['template', 'spec', 'activeDeadlineSeconds'], 'forbidden', 'is not allowed in a StatefulSet', 'remove it');
  }
  if (restartPolicy) {
    warn(['template', 'spec', 'restartPolicy'], 'overridden', 'is replaced by the controller', 'remove it');
  }
  if (spec.containerMode !== 'kubernetes') {
    if (spec.serviceAccountName && spec.serviceAccountName !== inTemplate) {
      const message = 'is read only in container mode kubernetes';
      report(['serviceAccountName'], 'no-effect', message, "set it in the template's spec");
    }
  } else if (inTemplate && inTemplate !== spec.serviceAccountName) {
    const message = `(${show(inTemplate)}) is overwritten in container mode kubernetes`;
    report(['template', 'spec', 'serviceAccountName'], 'overridden', message, 'set it on the RunnerSet itself');
  }
  return pod;
}

function checkImage({ image }: legacy.RunnerConfig, listed: legacy.RunnerSpec['containers'], report: Report): void {
  const own = listed?.find((container) => container.name === 'runner')?.image;
  checkText(image || undefined, IMAGE, ['image'], report);
  if (own && image && own !== image) {
    report(['image'], 'conflict', `(${show(image)}) replaces the runner container's ${show(own)}`, 'keep one of them');
  }
}

/** A shorthand counts only where its container exists and leaves that field empty. */
function checkShorthands(spec: legacy.RunnerSpec, report: Report, warn: Report): void {
  const listed = spec.containers ?? [];
  if (hasDockerSidecar(spec) && spec.volumeMounts?.some((own) => own.name === 'var-run' && own.mountPath === '/run')) {
    const message = 'repeat the controller\'s own mount at "/run"';
    report(['volumeMounts'], 'reserved-volume', message, 'move that one into the container "runner"');
  }
  for (const [name, shorthands] of Object.entries(SHORTHANDS)) {
    const container = listed.find((candidate) => candidate.name === name);
    for (const [field, shorthand] of Object.entries(shorthands)) {
      if (isEmpty(spec[shorthand])) continue;
      if (name === 'docker' && !hasDockerSidecar(spec)) {
        warn([shorthand], 'no-effect', NO_SIDECAR, 'remove it');
      } else if (shorthand === 'volumeMounts') {
        if (!container || container === listed[0]) continue;
        const message = `go to the first container, ${show(listed[0].name)}`;
        report([shorthand], 'overridden', message, 'list the runner first');
      } else if (listed.length && (!container || shadows(container[field as 'env'], spec[shorthand]))) {
        const message = 'is dropped, because containers is set too';
        report([shorthand], 'no-effect', message, `move it into the container "${name}"`);
      }
    }
  }
}

function isEmpty(value: unknown): boolean {
  return !value || !Object.keys(value).length;
}

/** Requests and limits give way one by one; anything else as a whole. */
function shadows(own: unknown, shorthand: unknown): boolean {
  if (typeof own !== 'object' || Array.isArray(own)) return !isEmpty(own);
  const [first, second] = [own, shorthand] as Record<string, unknown>[];
  return ['requests', 'limits'].some((part) => !isEmpty(first?.[part]) && !isEmpty(second[part]));
}
