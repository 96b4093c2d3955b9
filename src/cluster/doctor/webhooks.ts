import { KubeObject } from '../../fleet/objects';
import { GROUP } from '../../upstream/legacy';

export interface Webhook {
  readonly clientConfig: { caBundle?: string; service?: { name: string; namespace: string } };
  readonly name: string;
}

export function legacyWebhooksOf(configuration: KubeObject): Webhook[] {
  return (configuration.webhooks ?? []).filter(({ name }: Webhook) => name.endsWith(`.${GROUP}`));
}
