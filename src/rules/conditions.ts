import { redact } from './redact';
import { conditionOf, KubeObject } from '../fleet/objects';

/** What its controller says is wrong with an object that is not ready, such as an ExternalSecret or a store. */
export function failureOf(object: KubeObject): string | undefined {
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'False' ? redact([ready.reason, ready.message].filter(Boolean).join(': ')) : undefined;
}
