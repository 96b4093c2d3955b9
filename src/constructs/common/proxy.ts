import { PodTemplate } from './pod-template';
import { ProxyConfig } from '../../apis/scale-set';
import * as k8s from '../../k8s';

const SCHEMES = ['http', 'https'] as const;

/** For a container that the controller does not give the proxy. Tools disagree on the case, so both are set. */
export function proxyEnv(proxy: ProxyConfig): k8s.EnvVar[] {
  const env = SCHEMES.flatMap((scheme): k8s.EnvVar[] => {
    const { url, credentialSecretRef: secret } = proxy[scheme] ?? {};
    if (!url) return [];
    const name = `${scheme.toUpperCase()}_PROXY`;
    if (!secret) return inBothCases(name, url);
    const credentials = ['username', 'password'].map((key) => ({
      name: `${name}_${key.toUpperCase()}`,
      valueFrom: { secretKeyRef: { name: secret, key } },
    }));
    const [user, password] = credentials.map((variable) => `$(${variable.name})`);
    const signedIn = url.replace('//', () => `//${user}:${password}@`);
    return [...credentials, ...inBothCases(name, signedIn)];
  });
  return [...env, ...(proxy.noProxy?.length ? inBothCases('NO_PROXY', proxy.noProxy.join(',')) : [])];
}

/**
 * For the runner, which the controller gives the lower-case variables. Only the controller can escape credentials
 * for a URL, so a proxy that has them is left to it.
 */
export function runnerProxyEnv(proxy: ProxyConfig): k8s.EnvVar[] {
  const servers = SCHEMES.filter((scheme) => proxy[scheme] && !proxy[scheme].credentialSecretRef);
  const env = servers.map((scheme) => ({ name: `${scheme.toUpperCase()}_PROXY`, value: proxy[scheme]!.url }));
  return [...env, exemptApiServer(proxy)];
}

/** For the runner's start script. The controller's `no_proxy` comes last, and the runner copies it over `NO_PROXY`. */
export const EXEMPT_API_SERVER = 'export no_proxy="$KUBERNETES_SERVICE_HOST,$no_proxy"';

/** For a container in which jobs run, since their steps may call the API server. */
export function jobProxyEnv(proxy: ProxyConfig): k8s.EnvVar[] {
  return proxyEnv({ ...proxy, noProxy: [exemptApiServer(proxy).value!] });
}

/** Kubernetes clients prefer the upper-case variable to the controller's, and the kubelet fills in the address. */
export function exemptApiServer({ noProxy }: ProxyConfig): k8s.EnvVar {
  return { name: 'NO_PROXY', value: ['$(KUBERNETES_SERVICE_HOST)', ...(noProxy ?? [])].join(',') };
}

function inBothCases(name: string, value: string): k8s.EnvVar[] {
  return [name, name.toLowerCase()].map((spelling) => ({ name: spelling, value }));
}

/** Gives the proxy to every container of a generated pod, for controllers that give it to none. */
export function proxyTemplate(proxy: ProxyConfig | undefined, pod: PodTemplate): PodTemplate | undefined {
  if (!proxy) return undefined;
  const envOf = (name: string): k8s.EnvVar[] => (name === 'runner' ? jobProxyEnv(proxy) : proxyEnv(proxy));
  return { spec: { containers: pod.spec!.containers!.map(({ name }) => ({ name, env: envOf(name) })) } };
}
