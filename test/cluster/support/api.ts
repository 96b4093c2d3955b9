import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { ControlPlane } from '../../support/control-plane';

const CLUSTER_SCOPED =
  /^(Namespace|Node|CustomResourceDefinition|Cluster\w+|\w+Class|\w+WebhookConfiguration|\w+AdmissionPolicy\w*)$/;

interface Located {
  apiVersion: string;
  kind: string;
  metadata?: { name?: string; namespace?: string; labels?: object; finalizers?: readonly string[] };
}

/** The administrator's direct line to the API server: far quicker than kubectl, and it never blocks the event loop. */
export class Api {
  private agent?: Agent;

  constructor(private readonly cluster: ControlPlane) {}

  public async list(type: Located, namespace?: string): Promise<any[]> {
    const { apiVersion, kind } = type;
    const list = await this.send('GET', pathOf({ apiVersion, kind, metadata: { namespace } }));
    return (list?.items ?? []).map((item: object) => ({ apiVersion, kind, ...item }));
  }

  /** Nothing, if the object does not exist. */
  public get(object: Located) {
    return this.send('GET', pathOf(object));
  }

  public async create(object: Located & Record<string, unknown>, query = '') {
    const path = pathOf({ ...object, metadata: { namespace: object.metadata?.namespace } });
    const created = await this.send('POST', path + query, object);
    if (!created) throw new Error(`POST ${path}: not found`);
    return created;
  }

  public post(object: Located, subresource: string, body: object) {
    return this.send('POST', `${pathOf(object)}/${subresource}`, body);
  }

  public patch(object: Located, patch: object) {
    return this.send('PATCH', pathOf(object), patch);
  }

  public setStatus(object: Located, status: object) {
    return this.send('PATCH', `${pathOf(object)}/status`, { status });
  }

  public delete(object: Located, options: object = {}) {
    return this.send('DELETE', pathOf(object), options);
  }

  private async send(method: string, path: string, body?: object) {
    this.agent ??= new Agent({ ca: readFileSync(this.cluster.caFile), keepAlive: true });
    const { token } = JSON.parse(readFileSync(this.cluster.kubeconfig, 'utf8')).users[0].user;
    const payload = body ? JSON.stringify(body) : '';
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      'content-length': Buffer.byteLength(payload),
    };
    const [response] = await once(
      request(this.cluster.server + path, { method, headers, agent: this.agent }).end(payload),
      'response',
    );
    const reply = await text(response);
    if (response.statusCode === 404) return undefined;
    if (response.statusCode >= 300) {
      throw Object.assign(new Error(`${method} ${path}: ${reply}`), { status: JSON.parse(reply) });
    }
    return JSON.parse(reply);
  }
}

function pathOf({ apiVersion, kind, metadata: { name, namespace } = {} }: Located) {
  const scope = namespace && !CLUSTER_SCOPED.test(kind) ? `/namespaces/${namespace}` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s${name ? `/${name}` : ''}`;
}
