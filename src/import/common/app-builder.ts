import { withoutCredentials } from './credentials';
import { nameFromId } from '../../constructs/common/names';
import { getOrAdd } from '../../manifests/values';
import { unless } from '../../sources/data';
import { Reporter } from '../../sources/findings';
import { Declaration } from '../program/expression';

type Arguments = [maker: string, id: string, props: Record<string, unknown>, origin: Reporter, comment?: string];

/** The constructs of the app so far, each with the input that it stands for. */
export class AppBuilder {
  public readonly origins = new Map<Declaration, Reporter>();
  private readonly references = new Map<string, Declaration>();
  private readonly ids = new Set<string>();

  public declare(...[maker, id, props, origin, comment]: Arguments): Declaration {
    const declaration = new Declaration(maker, this.freeId(id), withoutCredentials(props, origin.secrets), comment);
    this.ids.add(declaration.id);
    this.origins.set(declaration, origin);
    return declaration;
  }

  /** Declares a construct whose id is the name of its object, and sets `name` only where the id would not give it. */
  public declareNamed(...[maker, name, props, origin, comment]: Arguments): Declaration {
    const { controller, ...rest } = props;
    if ([...origin.secrets].some((secret) => nameFromId(secret, SHORTEST_NAME_LIMIT) === name || secret === name)) {
      const fix = 'set the name outside the Secret';
      origin.error([], {
        code: 'exposed-credentials',
        message: 'the name comes from a Secret',
        consequence: 'it cannot be written into an app',
        fix,
      });
    }
    const derived = nameFromId(this.freeId(name), SHORTEST_NAME_LIMIT);
    return this.declare(maker, name, { controller, name: unless(name, derived), ...rest }, origin, comment);
  }

  /** Like `declare`, but pools that ask for the same controller get one. */
  public share(...args: Arguments): Declaration {
    return getOrAdd(this.references, JSON.stringify([args[0], args[2]]), () => this.declare(...args));
  }

  private freeId(wanted: string): string {
    let id = wanted;
    for (let count = this.ids.size; this.ids.has(id); count++) id = `${wanted}-${count}`;
    return id;
  }
}

/** No construct shortens a name that it derives from an id of this length. */
export const SHORTEST_NAME_LIMIT = 35;
