import { Construct, IConstruct } from 'constructs';
import { LEGACY_TYPES } from './types';
import { checkText, DNS_LABEL, HTTP_URL } from '../../rules/formats';
import { originOf } from '../../rules/github';
import { markAs } from '../../rules/schema';
import { validate, validateProps } from '../common/checks';

/**
 * A legacy controller, declared here or elsewhere.
 * @madeBy new LegacyController(…) or LegacyController.fromAttributes(…)
 */
export interface ILegacyController extends IConstruct {
  /** The controller's namespace. */
  readonly namespace: string;
  /** The only namespace in which it manages pools, if it has one. */
  readonly watchNamespace?: string;
  /** The GitHub that it talks to. */
  readonly serverUrl: string;
  /** Whether a webhook server runs beside it. */
  readonly hasWebhookServer: boolean;
  /** Whether its runners report their job in their status. */
  readonly statusUpdateHook: boolean;
}

/** What pools must know of a legacy controller that is installed elsewhere. */
export interface LegacyControllerAttributes {
  /** The controller's namespace. */
  readonly namespace: string;
  /**
   * The only namespace in which it manages pools.
   * @default - all namespaces
   */
  readonly watchNamespace?: string;
  /**
   * The address of its GitHub Enterprise Server.
   * @default 'https://github.com'
   */
  readonly serverUrl?: string;
  /**
   * Whether a webhook server runs beside it, which webhook autoscaling needs.
   * @default false
   */
  readonly hasWebhookServer?: boolean;
  /**
   * Whether its runners report their job in their status.
   * @default false
   */
  readonly statusUpdateHook?: boolean;
}

export class LegacyControllerReference extends Construct implements ILegacyController {
  public readonly namespace: string;
  public readonly watchNamespace?: string;
  public readonly serverUrl: string;
  public readonly hasWebhookServer: boolean;
  public readonly statusUpdateHook: boolean;

  constructor(scope: Construct, id: string, attributes: LegacyControllerAttributes) {
    super(scope, id);
    markAs(this, 'ILegacyController');
    attributes = validateProps(this, attributes, 'LegacyControllerAttributes', LEGACY_TYPES);
    validate(this, (report) => {
      for (const key of ['namespace', 'watchNamespace'] as const) checkText(attributes[key], DNS_LABEL, [key], report);
      checkText(attributes.serverUrl, HTTP_URL, ['serverUrl'], report);
    });
    this.namespace = attributes.namespace;
    this.watchNamespace = attributes.watchNamespace;
    this.serverUrl = originOf(attributes.serverUrl);
    this.hasWebhookServer = attributes.hasWebhookServer ?? false;
    this.statusUpdateHook = attributes.statusUpdateHook ?? false;
  }
}
