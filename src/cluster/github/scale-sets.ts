// The service that holds scale sets has no public reference. This follows GitHub's Go client, and only reads.
import { GitHubAccess } from './access';
import { GitHub } from './client';
import { Registration, runnersPathOf } from './inquiry';
import { fetchThrough } from './network';

/** Gives the labels of the scale set with this id, or nothing if there is no such scale set. */
export type ScaleSets = (id: string) => Promise<string[] | undefined>;

/** Signs in as the controller does: with a registration token, which is exchanged for the service's own. */
export async function connectToScaleSets(
  github: GitHub,
  access: GitHubAccess,
  scope: Registration & { url: string },
  timeout: number,
): Promise<ScaleSets> {
  const send = fetchThrough(access, timeout);
  const ask = async (url: string, authorization: string, body?: object): Promise<{ found?: any }> => {
    const headers = { authorization, 'content-type': 'application/json' };
    const init = { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body), redirect: 'error' } as const;
    const response = await send(url, init);
    const text = await response.text();
    if (response.status === 404 && !body) return {};
    if (!response.ok) throw new Error(`GitHub answered ${response.status} to a request about scale sets`);
    try {
      // The service may start its JSON with a byte order mark, which `text` drops.
      return { found: JSON.parse(text) };
    } catch {
      throw new Error("GitHub's answer about scale sets is not JSON");
    }
  };

  const { data } = await github('POST', `${runnersPathOf(scope)}/registration-token`);
  const exchange = `${access.apiUrl.replace(/\/+$/, '')}/actions/runner-registration`;
  const { found: service } = await ask(exchange, `RemoteAuth ${data?.token}`, {
    url: scope.url,
    runner_event: 'register',
  });
  if (!URL.canParse(service?.url)) throw new Error('GitHub named no address for its scale sets');
  const base = `${service.url.replace(/\/+$/, '')}/_apis/runtime/runnerscalesets`;
  return async (id) => {
    const { found } = await ask(`${base}/${encodeURIComponent(id)}?api-version=6.0-preview`, `Bearer ${service.token}`);
    return found ? (found.labels ?? []).map((label: { name: string }) => String(label.name)) : undefined;
  };
}
