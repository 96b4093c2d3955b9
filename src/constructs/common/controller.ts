import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { refuse } from './checks';
import { claim } from './claims';
import { Emitter } from './emitter';
import { GitHubAuth } from './github-auth';
import { addNamespace } from './namespace';
import { checkPodProps } from './pod-props';
import { ControllerProps } from './props';
import { RunnerCrds } from './runner-crds';
import { CrdGroup } from '../../crds';
import { checkBudget, checkControllerName, checkOwnAccount } from '../../rules/controller-rules';
import {
  checkLabels,
  checkMetadata,
  checkText,
  checkTexts,
  DNS_LABEL,
  KUBERNETES_VERSION,
  OBJECT_NAME,
  REGISTRY,
} from '../../rules/formats';
import { Report, within } from '../../rules/problem';

/** Checks what all controllers share. `name` is the name in force, and `container` names the main container. */
export function checkControllerProps(props: ControllerProps, name: string, container: string, report: Report): void {
  checkMetadata(props, report);
  checkPodProps(props, container, report);
  checkControllerName(name, report);
  checkText(props.namespace, DNS_LABEL, ['namespace'], report);
  checkTexts(props.poolNamespaces, DNS_LABEL, ['poolNamespaces'], report);
  checkText(props.imageRegistry, REGISTRY, ['imageRegistry'], report);
  checkText(props.kubernetesVersion, KUBERNETES_VERSION, ['kubernetesVersion'], report);
  if (props.podDisruptionBudget) checkBudget(props.podDisruptionBudget, within(report, 'podDisruptionBudget'));
  checkLabels(props.selector, ['selector'], report);
  if (props.selector && !Object.values(props.selector).some(Boolean)) {
    report(['selector'], 'required', 'is empty', 'give a label a value, or leave it out');
  }

  checkText(props.serviceAccountName, OBJECT_NAME, ['serviceAccountName'], report);
  checkOwnAccount(props.serviceAccountName ?? name, within(report, 'serviceAccountName'));
  if (props.createServiceAccount === false && props.serviceAccountAnnotations) {
    const message = 'do nothing while createServiceAccount is false';
    report(['serviceAccountAnnotations'], 'no-effect', message, 'remove one of them');
  }
  if (props.template?.spec?.serviceAccountName) {
    const message = "would lack the controller's rights";
    report(['template', 'spec', 'serviceAccountName'], 'service-account', message, 'use serviceAccountName');
  }
}

/** Of two controllers with one Lease, only one would ever run. `prop` is the one that names the Lease. */
export function claimLease(controller: Construct, namespace: string, lease: string, prop: string): void {
  const first = claim(Chart.of(controller), `lease ${namespace}/${lease}`, controller);
  if (!first) return;
  const message = `("${lease}") also names the Lease of ${first.node.path}, so only one of them would run`;
  refuse(controller, [prop], 'rival-controllers', message, 'set another');
}

interface Foundation {
  readonly group: CrdGroup;
  readonly version?: string;
  readonly serviceAccountName: string;
  readonly watched?: string[];
}

/** Adds what a controller's other objects need first: Namespaces, CRDs and the ServiceAccount. */
export function addFoundation(
  emitter: Emitter,
  props: ControllerProps,
  { group, version, serviceAccountName, watched = [] }: Foundation,
): void {
  const controller: Construct = emitter.scope;
  const own = props.createNamespace === false ? [] : [emitter.shared.namespace, ...watched];
  [...own, ...(props.poolNamespaces ?? [])].forEach((name) => addNamespace(controller, name));
  RunnerCrds._includeIn(controller, { group, version }, props);
  if (props.createServiceAccount !== false) {
    const annotations = props.serviceAccountAnnotations;
    emitter.add('ServiceAccount', 'v1/ServiceAccount', serviceAccountName, {}, { annotations });
  }
}

export function isInline(auth: GitHubAuth | undefined): boolean {
  return auth?._secretData !== undefined;
}

/** Checks the props that describe the Secret for inline credentials. */
export function checkAuthSecret(
  props: { authSecretName?: string; authSecretAnnotations?: object },
  isEmitted: boolean,
  report: Report,
): void {
  checkText(props.authSecretName, OBJECT_NAME, ['authSecretName'], report);
  for (const key of ['authSecretName', 'authSecretAnnotations'] as const) {
    if (props[key] && !isEmitted) {
      report([key], 'no-effect', 'does nothing, since no credentials are inline', 'remove it');
    }
  }
}
