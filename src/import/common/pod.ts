import * as k8s from '../../k8s';
import { compact, unless } from '../../sources/data';
import { named } from '../../upstream';

export interface Pod {
  readonly metadata?: k8s.ObjectMeta;
  readonly spec?: Partial<k8s.PodSpec>;
}

/** A pod as the flat props that can say it, and a template for the rest. `main` names the main container. */
export function podProps({ metadata, spec = {} }: Pod, main: string): Record<string, any> {
  const { containers = [], nodeSelector, tolerations, imagePullSecrets, ...settings } = spec;
  const { image, imagePullPolicy, resources, env, ...rest } = named(containers, main) ?? { name: main };
  const [flat, listed] = splitEnv(env);
  const others = containers.filter(({ name }) => name !== main);
  // An empty command is how a template keeps the image's own entry point.
  const own = { ...compact({ ...rest, env: listed }), ...(rest.command && { command: rest.command }) };
  return {
    image: unless(image),
    imagePullPolicy: unless(imagePullPolicy),
    imagePullSecrets: unless(imagePullSecrets?.flatMap(({ name }) => name || [])),
    env: flat,
    resources: compact(resources),
    nodeSelector: compact(nodeSelector),
    tolerations: unless(tolerations),
    template: compact({
      metadata: compact({ labels: metadata?.labels, annotations: metadata?.annotations }),
      spec: compact({ ...settings, containers: [...(Object.keys(own).length > 1 ? [own] : []), ...others] }),
    }),
  };
}

/** The flat prop is sorted by name, so it cannot hold variables that refer to earlier ones. Nor can a key be `constructor`. */
function splitEnv(env: k8s.EnvVar[] = []): [Record<string, string> | undefined, k8s.EnvVar[]] {
  if (env.some(({ name, value }) => value?.includes('$(') || name in Object.prototype)) return [undefined, env];
  const inForce = [...new Map(env.map((variable) => [variable.name, variable])).values()];
  const plain = inForce.filter(({ valueFrom }) => !valueFrom).map(({ name, value }) => [name, value ?? '']);
  return [compact(Object.fromEntries(plain)), inForce.filter(({ valueFrom }) => valueFrom)];
}

/** The legacy chart takes variables as a list or as a mapping. */
export function envList(env: k8s.EnvVar[] | Record<string, string> | undefined): k8s.EnvVar[] {
  return Array.isArray(env) ? env : Object.entries(env ?? {}).map(([name, value]) => ({ name, value }));
}

export { withContainer } from '../../constructs/common/with-container';

export function withoutVariables(container: k8s.Container, names: RegExp): k8s.Container {
  return { ...container, env: container.env?.filter(({ name }) => !names.test(name)) };
}

/** What is left of a container that only says how it differs from a generated one; nothing, if it does not. */
export function ifChanged(container: k8s.Container): k8s.Container | undefined {
  const said = compact(container)!;
  return Object.keys(said).length > 1 ? said : undefined;
}

export function without<T>(
  mapping: Record<string, T> | undefined,
  keys: Pick<RegExp, 'test'>,
): Record<string, T> | undefined {
  return compact(Object.fromEntries(Object.entries(mapping ?? {}).filter(([key]) => !keys.test(key))));
}
