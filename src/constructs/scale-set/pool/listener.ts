import { INPUTS_HASH, Pool } from './pool';
import { restricted } from './restricted';
import * as k8s from '../../../k8s';
import { Report, within } from '../../../rules/problem';
import { checkListenerPod, checkListKeys } from '../../../rules/scale-set-rules';
import { checkValue } from '../../../rules/schema';
import { allContainers } from '../../../upstream';
import { has, LISTENER_CONTAINER } from '../../../upstream/scale-set';
import { mergeTemplates } from '../../common/merge';
import { hashOf } from '../../common/names';
import { PodTemplate } from '../../common/pod-template';
import { exemptApiServer } from '../../common/proxy';
import { SCALE_SET_TYPES } from '../types';

/** The controller watches neither Secrets nor its own image, so this has it restart the listener when they change. */
export function listenerInputsHash({ auth, caCertificate, fleet, controller }: Pool): string {
  return hashOf([auth._secretData, caCertificate?._options.pem, fleet.owned?.image, controller.version]);
}

/** Changes to the listener's pod, which runs beside the controller and so has to be as restricted. */
export function listenerPodOf(pool: Pool): k8s.PodTemplateSpec {
  const { listenerTemplate: given, proxy, controller } = pool;
  const base = {
    containers: [{ name: LISTENER_CONTAINER, env: proxy && [exemptApiServer(proxy)] }],
    // A template replaces these two of the controller's choices: the first always, the second when it has its own.
    terminationGracePeriodSeconds: 60,
    nodeSelector: given?.spec?.nodeSelector && { 'kubernetes.io/os': 'linux' },
  };
  const hash = has(controller.version, 'readsValuesHash')
    ? undefined
    : { metadata: { annotations: { [INPUTS_HASH]: listenerInputsHash(pool) } } };
  const template = mergeTemplates({ spec: base }, given, hash);
  // Sidecars and chosen users are the user's to secure: a default could stop them from starting.
  const isPlain = allContainers(template.spec).every(
    ({ name, securityContext: context }) =>
      name === LISTENER_CONTAINER && !context?.privileged && context?.runAsUser !== 0,
  );
  const { runAsUser } = template.spec!.securityContext ?? {};
  return (isPlain && runAsUser !== 0 ? restricted(template) : template) as k8s.PodTemplateSpec;
}

/** The template with what the controller adds to it. */
export function completeListenerPod(template: PodTemplate): PodTemplate {
  const own = { containers: [{ name: LISTENER_CONTAINER, image: 'listener' }], restartPolicy: 'Never' };
  const { metadata, spec } = mergeTemplates({ spec: own }, template);
  return { metadata, spec: { ...spec, volumes: [...(spec!.volumes ?? []), { name: 'listener-config' }] } };
}

export function checkListenerTemplate(template: k8s.PodTemplateSpec, outer: Report): void {
  const report = within(outer, 'listenerTemplate');
  checkValue(completeListenerPod(template), 'k8s.PodTemplateSpec', SCALE_SET_TYPES, report);
  checkListenerPod(template.spec!, within(report, 'spec'));
  checkListKeys(template.spec, within(report, 'spec'));
}
