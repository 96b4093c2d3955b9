import { GitHubOptions } from './client';
import { Controller, flag } from '../../fleet/controllers';
import {
  arcCredentialFault,
  digitsFault,
  privateKeyFault,
  tokenFault,
  Values,
  valuesOf,
} from '../../fleet/credentials';
import { CONFIG_MAP, GARO_POOL, legacySettingsOf, SCALE_SET, SECRET } from '../../fleet/kinds';
import { isA, KubeObject, reference, titleOf } from '../../fleet/objects';
import { APP_KEY, BASIC_KEY, CredentialRules, Kind, TOKEN_KEY } from '../../upstream';
import * as garo from '../../upstream/garo';
import * as legacy from '../../upstream/legacy';
import * as scaleSet from '../../upstream/scale-set';

// How a pool's controller reaches GitHub. Each function throws if it cannot tell.

export type GitHubAccess = Omit<GitHubOptions, 'timeout' | 'report'>;

/** Gives a live Secret or ConfigMap, if it exists. */
export type Fetch = (wanted: KubeObject) => Promise<KubeObject | undefined>;

const DEFAULT_API_URL = 'https://api.github.com';
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

export async function accessOf(fetch: Fetch, pool: KubeObject, controller?: Controller): Promise<GitHubAccess> {
  if (isA(pool, SCALE_SET)) return scaleSetAccess(fetch, pool);
  // Guessing github.com could send an Enterprise Server's token there.
  if (!controller) throw new Error('its controller, which knows the server, was not found');
  const env = await environmentOf(fetch, controller, PROXY_VARIABLES, 'env only');
  const [httpProxy, httpsProxy, noProxy = ''] = ['http', 'https', 'no'].map(
    (name) => env[`${name.toUpperCase()}_PROXY`] ?? env[`${name}_proxy`],
  );
  const access = await (isA(pool, GARO_POOL) ? garoAccess : legacyAccess)(fetch, pool, controller);
  return { ...access, proxy: httpProxy || httpsProxy ? { httpProxy, httpsProxy, noProxy } : undefined };
}

async function scaleSetAccess(fetch: Fetch, { spec, metadata: { namespace } }: KubeObject): Promise<GitHubAccess> {
  if (spec.vaultConfig?.type) throw new Error('its credentials are in a vault');
  if (!URL.canParse(spec.githubConfigUrl)) throw new Error('its githubConfigUrl is not a URL');
  const proxyUrl = async (server?: { url?: string; credentialSecretRef?: string }): Promise<string> => {
    if (!server?.url || !server.credentialSecretRef || !URL.canParse(server.url)) return server?.url ?? '';
    const { username = '', password = '' } = await read(fetch, SECRET, server.credentialSecretRef, namespace!);
    const login = { username: encodeURIComponent(username), password: encodeURIComponent(password) };
    return Object.assign(new URL(server.url), login).href;
  };
  const { http, https, noProxy = [] } = spec.proxy ?? {};
  const authority = spec.githubServerTLS?.certificateFrom?.configMapKeyRef;
  return {
    apiUrl: scaleSet.apiUrlOf(spec.githubConfigUrl),
    credentials: arcCredentials(await read(fetch, SECRET, spec.githubConfigSecret, namespace!), scaleSet.CREDENTIALS),
    proxy: spec.proxy && { httpProxy: await proxyUrl(http), httpsProxy: await proxyUrl(https), noProxy: `${noProxy}` },
    ca: authority && (await read(fetch, CONFIG_MAP, authority.name, namespace!))[authority.key],
  };
}

/** The controller takes each setting from a flag, or else from a variable, both named after a Secret's key. */
async function legacyAccess(fetch: Fetch, pool: KubeObject, controller: Controller): Promise<GitHubAccess> {
  const secret = legacySettingsOf(pool).githubAPICredentialsFrom?.secretRef?.name;
  const { enterpriseUrl, apiUrl } = legacy.SERVER_KEYS;
  const keys = secret ? [enterpriseUrl] : [enterpriseUrl, apiUrl, ...legacy.CREDENTIAL_KEYS];
  const variables = keys.map((key) => key.toUpperCase());
  const env = await environmentOf(fetch, controller, variables);
  const shared: Values = Object.fromEntries(
    keys.map((key) => [key, flag(controller.container, key.replaceAll('_', '-')) ?? env[key.toUpperCase()]]),
  );
  const values = secret ? await read(fetch, SECRET, secret, pool.metadata.namespace!) : shared;
  if (shared[BASIC_KEY.password]) throw new Error('its controller signs in to a proxy of the API');
  if (!values[TOKEN_KEY] && values[APP_KEY.privateKey]?.startsWith('/')) {
    throw new Error("its App's key is a file in the controller's pod");
  }
  const server = values[enterpriseUrl] || shared[enterpriseUrl];
  return {
    apiUrl: server ? legacy.apiUrlOf(server) : values[apiUrl] || DEFAULT_API_URL,
    credentials: arcCredentials(values, legacy.CREDENTIALS),
  };
}

function arcCredentials(values: Values, rules: CredentialRules): GitHubAccess['credentials'] {
  const fault = arcCredentialFault(values, rules);
  if (fault) throw new Error(`its credentials are of no use: ${fault}`);
  if (values[TOKEN_KEY]) return { token: values[TOKEN_KEY] };
  const installation = { id: values[APP_KEY.installationId] };
  return { appId: values[APP_KEY.appId], privateKey: values[APP_KEY.privateKey], installation };
}

/** Without the operator, the pool must have a token and the URL must be given. */
export async function garoAccess(
  fetch: Fetch,
  pool: KubeObject,
  operator?: Controller,
  givenUrl?: string,
): Promise<GitHubAccess> {
  const { apiUrl: url, appId, privateKey } = garo.VARIABLES;
  const { name, key } = pool.spec.tokenRef ?? {};
  const wanted = [...(givenUrl ? [] : [url]), ...(name ? [] : [appId, privateKey])];
  const env = operator ? await environmentOf(fetch, operator, wanted) : {};
  const apiUrl = givenUrl ?? (env[url] || DEFAULT_API_URL);
  if (name) {
    const values = await read(fetch, SECRET, name, pool.metadata.namespace!);
    const fault = tokenFault(values, key);
    if (fault) throw new Error(`Secret ${pool.metadata.namespace}/${name} is of no use: ${fault}`);
    return { apiUrl, credentials: { token: values[key] } };
  }
  const fault = env[privateKey]
    ? (digitsFault(env, appId) ?? privateKeyFault(env, privateKey))
    : 'it has no GitHub App';
  if (fault) throw new Error(`the pool has no tokenRef, and the operator's credentials are of no use: ${fault}`);
  const installation = { owner: pool.spec.organization };
  return { apiUrl, credentials: { appId: env[appId], privateKey: env[privateKey], installation } };
}

async function environmentOf(
  fetch: Fetch,
  controller: Controller,
  wanted: readonly string[],
  isShallow?: 'env only',
): Promise<Values> {
  const { container, namespace } = controller;
  const env: Record<string, string> = {};
  for (const [index, { name, value = '', valueFrom }] of (container.env ?? []).entries()) {
    if (!wanted.includes(name)) continue;
    const source = valueFrom?.secretKeyRef ?? valueFrom?.configMapKeyRef;
    const kind = valueFrom?.secretKeyRef ? SECRET : CONFIG_MAP;
    const found = source
      ? (await read(fetch, kind, source.name!, namespace, source.optional))[source.key]
      : await expand(fetch, { ...controller, container: { ...container, env: container.env!.slice(0, index) } }, value);
    if (found !== undefined) env[name] = found;
  }
  // A team may read its own token, but seldom the controller's Secrets.
  if (isShallow || wanted.every((name) => name in env)) return env;

  const inherited: Record<string, string> = {};
  for (const { secretRef, configMapRef, prefix = '' } of container.envFrom ?? []) {
    const { name, optional } = (secretRef ?? configMapRef)!;
    const values = await read(fetch, secretRef ? SECRET : CONFIG_MAP, name!, namespace, optional);
    for (const [key, value] of Object.entries(values)) inherited[prefix + key] = value;
  }
  return { ...inherited, ...env };
}

/** Fills in `$(NAME)` from earlier variables, which is how a proxy's URL gets its password. */
async function expand(fetch: Fetch, earlier: Controller, value: string): Promise<string> {
  const pattern = /\$\((\w+)\)/g;
  const names = Array.from(value.matchAll(pattern), ([, name]) => name);
  const env = await environmentOf(fetch, earlier, names, 'env only');
  return value.replace(pattern, (text, name) => env[name] ?? text);
}

async function read(fetch: Fetch, kind: Kind, name: string, namespace: string, optional = false): Promise<Values> {
  const wanted = reference(kind, name, namespace);
  const found = await fetch(wanted);
  if (!found && !optional) throw new Error(`${titleOf(wanted)} does not exist`);
  return found ? valuesOf(found) : {};
}
