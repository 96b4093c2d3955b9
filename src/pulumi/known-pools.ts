import { IConstruct } from 'constructs';
import { GuardedPool, tellGuards } from '../constructs/common/guards/guards';
import { DNS_LABEL, KUBERNETES_VERSION, OBJECT_NAME, TextFormat } from '../rules/formats';

interface PoolInputs {
  readonly name?: unknown;
  readonly namespace?: unknown;
  readonly kubernetesVersion?: unknown;
}

/**
 * What a controller's guards learn from the pools that the program declares along with it. The controller cannot wait
 * for a pool's Outputs, which may come from the controller itself, so only plain values count.
 */
export class KnownPools {
  private readonly pools: GuardedPool[] = [];
  private isOpen = true;

  constructor() {
    // A pool that is declared after an `await` would race with the controller's synthesis, and count only sometimes.
    queueMicrotask(() => (this.isOpen = false));
  }

  public add({ name, namespace, kubernetesVersion }: PoolInputs, defaultName?: string): void {
    if (!this.isOpen) return;
    this.pools.push({
      name: ifValid(name ?? defaultName, OBJECT_NAME),
      namespace: ifValid(namespace, DNS_LABEL),
      kubernetesVersion: ifValid(kubernetesVersion, KUBERNETES_VERSION),
    });
  }

  public addToGuardsOf(controller: IConstruct): void {
    for (const pool of this.pools) tellGuards(controller, pool);
  }
}

/** The pool itself reports a bad value. */
function ifValid(value: unknown, format: TextFormat): string | undefined {
  return typeof value === 'string' && format.test(value) ? value : undefined;
}
