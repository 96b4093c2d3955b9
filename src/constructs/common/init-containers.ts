import { mergeFields, withoutUnset } from './merge';
import { PodTemplate } from './pod-template';
import * as k8s from '../../k8s';
import { STANDARD_RESOURCES } from '../../rules/resources';
import { numericUserOf } from '../../upstream';

/**
 * Gives the generated init containers of these names what `main` has and they lack, so that a quota, a policy or a node
 * that takes one takes the others. A pod needs the most that any init container does, so this reserves no more.
 */
export function initLike(main: k8s.Container, names: string[], template: PodTemplate): PodTemplate {
  if (!template.spec!.initContainers?.some(({ name }) => names.includes(name))) return template;
  const { imagePullPolicy, resources, securityContext } = main;
  const { privileged: _, procMount: _mount, capabilities, ...context } = securityContext ?? {};
  const inherited = withoutUnset({
    imagePullPolicy,
    resources: resources && { requests: counted(resources.requests), limits: counted(resources.limits) },
    securityContext: { ...context, capabilities: capabilities?.drop && { drop: capabilities.drop } },
  });
  const filled = Object.fromEntries(Object.entries(inherited).filter(([, value]) => Object.keys(value!).length));
  const initContainers = template.spec!.initContainers.map((container) =>
    names.includes(container.name) ? { ...mergeFields({}, filled), ...container } : container,
  );
  return { ...template, spec: { ...template.spec, initContainers } };
}

/** What a quota can demand of every container. A device would go unused. */
function counted<Amount>(amounts: Record<string, Amount> = {}): Record<string, Amount> | undefined {
  const entries = Object.entries(amounts).filter(([name]) => STANDARD_RESOURCES.includes(name));
  return entries.length ? Object.fromEntries(entries) : undefined;
}

/** Under `runAsNonRoot`, the kubelet refuses an image whose user is a name. Where we know the number, this gives it. */
export function withNumericUsers(template: PodTemplate): PodTemplate {
  const spec = template.spec!;
  const mend = (container: k8s.Container): k8s.Container => {
    const { runAsNonRoot, runAsUser } = { ...spec.securityContext, ...container.securityContext };
    const user = runAsNonRoot && runAsUser === undefined ? numericUserOf(container.image) : undefined;
    return user ? { ...container, securityContext: { ...container.securityContext, runAsUser: user } } : container;
  };
  const [initContainers, containers] = [spec.initContainers?.map(mend), spec.containers?.map(mend)];
  return { ...template, spec: { ...spec, initContainers, containers } };
}
