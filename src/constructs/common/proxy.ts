import { isIPv4 } from 'node:net';
import { covers } from './cidr';
import { GitHubScope } from './github-scope';
import { PodTemplate } from './pod-template';
import { ProxyConfig } from '../../apis/scale-set';
import * as k8s from '../../k8s';

const SCHEMES = ['http', 'https'] as const;

/** The kubelet fills in the address. */
const API_SERVER = '$(KUBERNETES_SERVICE_HOST)';

/** What no proxy can reach. The runner would read a bare `::1` as every address that ends in `.1`. */
const LOCAL = ['localhost', '127.0.0.1', '::1/128', '.svc', '.svc.cluster.local'];

/**
 * The proxy with `noProxy` in the words that the runner and a job's tools understand. Neither takes `*.example.com`.
 * The runner also skips addresses and ranges, but does match the end of an address; and the only address that it calls
 * is its server's.
 */
export function proxyForJobs(proxy: ProxyConfig, serverUrl: string): ProxyConfig {
  const given = (proxy.noProxy ?? []).flatMap((entry) => entry.split(',')).map((entry) => entry.replace(/^\*\./, '.'));
  const { hostname, host } = new URL(serverUrl);
  const isExempt = isIPv4(hostname) && given.some((entry) => entry === host || covers(entry, hostname));
  const server = isExempt ? [hostname, hostname.replace(/^\d+/, '')] : [];
  return { ...proxy, noProxy: [...new Set([...LOCAL, ...given, ...server])] };
}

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
  return [...env, ...inBothCases('NO_PROXY', exemptApiServer(proxy).value!)];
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

/** Kubernetes clients prefer the upper-case variable to the controller's. curl takes a star only as the whole list. */
export function exemptApiServer({ noProxy = [] }: ProxyConfig): k8s.EnvVar {
  return { name: 'NO_PROXY', value: noProxy.includes('*') ? '*' : [API_SERVER, ...noProxy].join(',') };
}

function inBothCases(name: string, value: string): k8s.EnvVar[] {
  return [name, name.toLowerCase()].map((spelling) => ({ name: spelling, value }));
}

/** Gives the proxy to every container of a generated pod, for controllers that give it to none. */
export function proxyTemplate(
  { proxy, github }: { proxy?: ProxyConfig; github: GitHubScope },
  pod: PodTemplate,
): PodTemplate | undefined {
  if (!proxy) return undefined;
  const env = proxyEnv(proxyForJobs(proxy, github._target.serverUrl));
  return { spec: { containers: pod.spec!.containers!.map(({ name }) => ({ name, env })) } };
}
