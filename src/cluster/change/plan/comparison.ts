import { comparable, differences } from './differences';
import { Pair } from './model';
import { Wording } from './wording';
import { getOrAdd, unique } from '../../../fleet/collections';
import { Controller, controllersAmong, watches } from '../../../fleet/controllers';
import { identityOf, KubeObject } from '../../../fleet/objects';
import { partsOf } from '../../../fleet/parts';
import { Difference } from '../../../upstream';

export interface ComparisonOptions {
  /** For objects that are already compared: the differences of each of the later side. */
  readonly known?: ReadonlyMap<KubeObject, Difference[]>;
  /** Controllers that run and are on neither side. */
  readonly others?: readonly Controller[];
}

/** The objects as they are and as they will be, paired. */
export class Comparison {
  public readonly pairs: readonly Pair[];
  public readonly wording: Wording;
  public readonly controllers: { readonly before: readonly Controller[]; readonly after: readonly Controller[] };
  private readonly byIdentity: ReadonlyMap<string, Pair>;
  private readonly parts: readonly ReadonlyMap<string, KubeObject[]>[];
  private readonly found: Map<KubeObject, Difference[]>;

  constructor(
    public readonly before: readonly KubeObject[],
    public readonly after: readonly KubeObject[],
    options: ComparisonOptions = {},
  ) {
    const pairs = new Map<string, Pair>(after.map((object) => [identityOf(object), { after: object }]));
    for (const object of before) pairs.set(identityOf(object), { ...pairs.get(identityOf(object)), before: object });
    this.found = new Map(options.known);
    this.byIdentity = pairs;
    this.pairs = [...pairs.values()];
    this.wording = new Wording([...before, ...after]);
    this.parts = [partsOf(after), partsOf(before)];
    const [old, now] = [before, after].map((side) => [...controllersAmong(side), ...(options.others ?? [])]);
    this.controllers = { before: old, after: now };
  }

  public pairOf(object: KubeObject): Pair | undefined {
    return this.byIdentity.get(identityOf(object));
  }

  /** None for an object that is on one side only. */
  public differencesOf(pair: Pair): Difference[] {
    const { before, after } = pair;
    if (!before || !after) return [];
    return getOrAdd(this.found, after, () => differences(comparable(before), comparable(after)));
  }

  public isChanged(pair: Pair): boolean {
    return !pair.before || !pair.after || this.differencesOf(pair).length > 0;
  }

  /** What belongs to a pool alone, on either side. */
  public partsOf(pool: Pair): Pair[] {
    const identity = identityOf(objectOf(pool));
    return unique(this.parts.flatMap((side) => side.get(identity) ?? []).map((part) => this.pairOf(part)!));
  }

  public controllerOf(pool: KubeObject, side: 'before' | 'after'): Controller | undefined {
    return this.controllers[side].find((controller) => watches(controller, pool));
  }
}

export function objectOf({ before, after }: Pair): KubeObject {
  return (after ?? before)!;
}
