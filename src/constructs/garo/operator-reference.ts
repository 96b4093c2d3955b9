import { Construct, IConstruct } from 'constructs';
import { GARO_TYPES } from './types';
import { checkText, checkTexts, checkUnique, DNS_LABEL, HTTP_URL, REGISTRY } from '../../rules/formats';
import { originOf } from '../../rules/github';
import { Report } from '../../rules/problem';
import { markAs } from '../../rules/schema';
import { validate, validateProps } from '../common/checks';

/**
 * A garo operator, declared here or elsewhere.
 * @madeBy new GaroOperator(…) or GaroOperator.fromAttributes(…)
 */
export interface IGaroOperator extends IConstruct {
  /** The operator's namespace. */
  readonly namespace: string;
  /** The only namespaces in which it manages pools; empty for all. */
  readonly watchNamespaces: string[];
  /** The GitHub that it talks to. */
  readonly serverUrl: string;
  /** Whether it has a GitHub App, for pools without a token. */
  readonly hasApp: boolean;
  /** The mirror for default images, if it has one. */
  readonly imageRegistry?: string;
}

/** What pools must know of a garo operator that is installed elsewhere. */
export interface GaroOperatorAttributes {
  /** The operator's namespace. */
  readonly namespace: string;
  /**
   * The only namespaces in which it manages pools.
   * @default - all namespaces
   * @minItems 1
   */
  readonly watchNamespaces?: string[];
  /**
   * The address of its GitHub Enterprise Server.
   * @default 'https://github.com'
   */
  readonly serverUrl?: string;
  /**
   * Whether it has a GitHub App, for pools without a token.
   * @default false
   */
  readonly hasApp?: boolean;
  /**
   * A mirror to take the place of the host in its pools' default images.
   * @default - upstream's registries
   */
  readonly imageRegistry?: string;
}

export function checkWatchedAndServer(
  { watchNamespaces, serverUrl }: Partial<GaroOperatorAttributes>,
  report: Report,
): void {
  checkTexts(watchNamespaces, DNS_LABEL, ['watchNamespaces'], report);
  checkUnique(watchNamespaces, (name) => name, ['watchNamespaces'], report);
  checkText(serverUrl, HTTP_URL, ['serverUrl'], report);
}

export class GaroOperatorReference extends Construct implements IGaroOperator {
  public readonly namespace: string;
  public readonly watchNamespaces: string[];
  public readonly serverUrl: string;
  public readonly hasApp: boolean;
  public readonly imageRegistry?: string;

  constructor(scope: Construct, id: string, attributes: GaroOperatorAttributes) {
    super(scope, id);
    markAs(this, 'IGaroOperator');
    attributes = validateProps(this, attributes, 'GaroOperatorAttributes', GARO_TYPES);
    validate(this, (report) => {
      checkText(attributes.namespace, DNS_LABEL, ['namespace'], report);
      checkText(attributes.imageRegistry, REGISTRY, ['imageRegistry'], report);
      checkWatchedAndServer(attributes, report);
    });
    this.namespace = attributes.namespace;
    this.watchNamespaces = attributes.watchNamespaces ?? [];
    this.serverUrl = originOf(attributes.serverUrl);
    this.hasApp = attributes.hasApp ?? false;
    this.imageRegistry = attributes.imageRegistry;
  }
}
