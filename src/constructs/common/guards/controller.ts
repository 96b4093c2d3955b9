import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Family } from '../../../upstream';

/** What the guards must know of their controller. */
export interface GuardedController {
  readonly family: Family;
  readonly name: string;
  readonly namespace: string;
  /** The only namespaces that it watches; none means all. */
  readonly watched: string[];
  /** The namespaces that its props name for pools. */
  readonly poolNamespaces?: string[];
  /** What it cannot run without: its Deployment, account, RBAC, credentials and webhook Service. */
  readonly needs: ApiObject[];
}

/** The objects that a controller has added so far, less the roles that it only offers to administrators. */
export function objectsIn(controller: IConstruct): ApiObject[] {
  const isUnbound = ({ kind, node }: ApiObject): boolean =>
    kind.endsWith('Role') && !controller.node.tryFindChild(`${node.id}Binding`);
  return controller.node.children.filter(ApiObject.isApiObject).filter((object) => !isUnbound(object));
}
