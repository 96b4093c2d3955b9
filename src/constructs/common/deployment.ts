import { App, Chart } from 'cdk8s';
import type * as Plus from 'cdk8s-plus-27';
import { COMMON_TYPES, validate } from './checks';
import { Emitter, Meta } from './emitter';
import { Manifest } from './manifest';
import { mergeTemplates } from './merge';
import { hashOf } from './names';
import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { checkFieldsKnownIn } from '../../rules/newer-fields';
import { Path, show, within } from '../../rules/problem';
import { checkValue } from '../../rules/schema';

export interface Workload {
  readonly name: string;
  readonly replicas?: number;
  readonly strategy?: { readonly type: 'Recreate' };
  readonly selector: Record<string, string>;
  readonly serviceAccountName: string;
  /** The main container. It gets a "restricted" security context, a read-only root and a writable /tmp. */
  readonly container: k8s.Container;
  /** Laid over the pod in order: the controller's own needs, then the user's. */
  readonly templates: (PodTemplate | undefined)[];
  readonly meta?: Meta;
  /** The prop under which to report a fault in the pod; `template` when left out. */
  readonly templatePath?: Path;
}

/** Adds a Deployment whose pod passes Pod Security "restricted" unless a template says otherwise. */
export function addDeployment(emitter: Emitter, id: string, workload: Workload): Manifest {
  const { name, selector, serviceAccountName, container, templatePath = ['template'] } = workload;
  const { template: hardened, ...spec } = hardenedDeployment(workload);
  const own = { metadata: { labels: selector }, spec: { serviceAccountName, containers: [container] } };
  const template = mergeTemplates(hardened, own, ...workload.templates);

  validate(emitter.scope, (outer) => {
    const report = within(outer, ...templatePath);
    checkValue(template, 'k8s.PodTemplateSpec', { ...COMMON_TYPES, isBuiltIn: true }, report);
    for (const [key, value] of Object.entries(selector)) {
      const label = template.metadata!.labels![key];
      if (label !== value) {
        const message = `(${show(label)}) differs from the selector's ${show(value)}`;
        report(['metadata', 'labels', key], 'selector-mismatch', message, 'remove it');
      }
    }
    if (template.spec!.restartPolicy !== 'Always') {
      report(['spec', 'restartPolicy'], 'forbidden', 'must be Always in a Deployment', 'remove it');
    }
    // kubectl refuses a field that the server does not know, where a controller's pod would only lose it.
    checkFieldsKnownIn(34, template, 'k8s.PodTemplateSpec', (path) =>
      report(path, 'feature-gate', 'is unknown to Kubernetes 1.34', 'remove it, or add it with a JSON patch'),
    );
    if (template.spec!.activeDeadlineSeconds) {
      report(['spec', 'activeDeadlineSeconds'], 'forbidden', 'is not allowed in a Deployment', 'remove it');
    }
  });
  const strategy = workload.strategy && { strategy: workload.strategy };
  return emitter.add(id, 'apps/v1/Deployment', name, { spec: { ...spec, ...strategy, template } }, workload.meta);
}

/** cdk8s-plus knows no field newer than Kubernetes 1.27, so it builds the frame and templates are merged into that. */
function hardenedDeployment({ replicas = 1, selector, container }: Workload): { template: PodTemplate } {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- slow to load, and pools do not need it
  const plus: typeof Plus = require('cdk8s-plus-27');
  const scratch = new Chart(new App(), 'Scratch');
  const deployment = new plus.Deployment(scratch, 'Deployment', {
    replicas,
    // Its own selector would depend on the construct's path.
    select: false,
    automountServiceAccountToken: true,
    securityContext: { ensureNonRoot: true },
  });
  deployment.select(plus.LabelSelector.of({ labels: selector }));
  deployment
    .addContainer({
      name: container.name,
      image: container.image!,
      resources: {},
      securityContext: {
        ensureNonRoot: true,
        readOnlyRootFilesystem: true,
        allowPrivilegeEscalation: false,
      },
    })
    .mount('/tmp', plus.Volume.fromEmptyDir(scratch, 'Tmp', 'tmp'));

  // The API server drops zero values, which kubectl would then report as a change on every apply.
  const [{ spec }] = scratch.toJson();
  const { minReadySeconds, ...rest } = spec;
  const { hostNetwork, setHostnameAsFQDN, shareProcessNamespace, ...pod } = spec.template.spec;
  const [{ imagePullPolicy, ...main }] = pod.containers;
  main.securityContext.capabilities = { drop: ['ALL'] };
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
  return { ...rest, template: { spec: { ...pod, securityContext, containers: [main] } } };
}

/** Command-line flags. `true` gives the bare flag, a list repeats it, and `false` or `undefined` leaves it out. */
export function flags(values: Record<string, string | number | boolean | string[] | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    [value ?? false].flat().flatMap((one) => (one === false ? [] : [one === true ? `--${name}` : `--${name}=${one}`])),
  );
}

/** A pod annotation that restarts a process when the inline credentials that it read at its start are rotated. */
export function credentialsAnnotation(secretData: Record<string, string> | undefined): Record<string, string> {
  return secretData ? { 'cdk8s-actions-runners/credentials-hash': hashOf(secretData) } : {};
}
