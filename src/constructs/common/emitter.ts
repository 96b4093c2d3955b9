import { Construct } from 'constructs';
import { Guard, Manifest } from './manifest';
import { unlessEmpty } from './plain';
import { ResourceMeta } from '../../apis/resource';
import * as k8s from '../../k8s';
import { holdsToken } from '../../rules/tokens';
import { RBAC } from '../../upstream';

/** Metadata for one object, on top of what its construct gives them all. */
export interface Meta extends ResourceMeta {
  readonly namespace?: string;
  readonly finalizers?: string[];
}

export interface Grant {
  /** The name of both the role and its binding. */
  readonly name: string;
  readonly rules: k8s.PolicyRule[];
  readonly subjects: k8s.Subject[];
  /** Makes a ClusterRole and a ClusterRoleBinding. */
  readonly clusterWide?: boolean;
  readonly meta?: Meta;
  /** The binding's metadata, where it differs from the role's. */
  readonly bindingMeta?: Meta;
}

/** Adds objects to a construct, with its namespace, labels and annotations. cdk8s writes them in this order. */
export class Emitter {
  constructor(
    public readonly scope: Construct,
    public readonly shared: ResourceMeta & { readonly namespace: string },
  ) {}

  /** `type` is the API version and the kind, such as `apps/v1/Deployment`. */
  public add(id: string, type: string, name: string, body: object = {}, meta: Meta = {}, guard?: Guard): Manifest {
    const cut = type.lastIndexOf('/');
    const metadata = {
      name,
      namespace: meta.namespace ?? this.shared.namespace,
      labels: unlessEmpty({ ...this.shared.labels, ...meta.labels }),
      annotations: unlessEmpty({ ...this.shared.annotations, ...meta.annotations }),
      finalizers: meta.finalizers,
    };
    const content = { apiVersion: type.slice(0, cut), kind: type.slice(cut + 1), metadata, ...body };
    return new Manifest(this.scope, id, content, guard);
  }

  /** Replaces top-level fields of an object that was added as `id`, and tells whether there is one. */
  public update(id: string, body: object): boolean {
    const manifest = this.scope.node.tryFindChild(id) as Manifest | undefined;
    manifest?.update(body);
    return Boolean(manifest);
  }

  /** kubectl reports `stringData` as changed on every apply, so it is only for tokens, which base64 would hide. */
  public secret(id: string, name: string, values: Record<string, string>, meta?: Meta): Manifest {
    if (Object.values(values).some(holdsToken)) {
      return this.add(id, 'v1/Secret', name, { type: 'Opaque', stringData: values }, meta);
    }
    const data = Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
    return this.add(id, 'v1/Secret', name, { type: 'Opaque', data: Object.fromEntries(data) }, meta);
  }

  /** Adds a role as `<id>Role` and its binding as `<id>RoleBinding`. */
  public grant(id: string, { name, rules, subjects, clusterWide, meta, bindingMeta = meta }: Grant): void {
    const kind = clusterWide ? 'ClusterRole' : 'Role';
    this.add(`${id}Role`, `${RBAC}/v1/${kind}`, name, { rules: unlessEmpty(rules) }, meta);
    const binding = { roleRef: { apiGroup: RBAC, kind, name }, subjects };
    this.add(`${id}RoleBinding`, `${RBAC}/v1/${kind}Binding`, name, binding, bindingMeta);
  }
}

export function account(namespace: string, name: string): k8s.Subject {
  return { kind: 'ServiceAccount', name, namespace };
}

export const MANAGED_BY = { 'app.kubernetes.io/managed-by': 'cdk8s-actions-runners' };

export function emitterFor(scope: Construct, namespace: string, { labels, annotations }: ResourceMeta): Emitter {
  return new Emitter(scope, { namespace, labels: { ...MANAGED_BY, ...labels }, annotations });
}
