import { ApiObject, App } from 'cdk8s';
import { IConstruct } from 'constructs';
import { addMissingOwners, ownerOf } from './runner-inputs';
import { POLICY_BINDING } from '../upstream';

export interface ObjectJson {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly [key: string]: any };
  readonly [key: string]: any;
}

/** What a component declares in a cdk8s app. */
export interface Declared {
  /** Every object below this construct becomes a resource. */
  readonly scope: IConstruct;
  /** The component's own namespace, which the names of its resources leave out. */
  readonly namespace?: string;
  readonly outputs: object;
}

export interface SynthesisedObject {
  readonly manifest: ObjectJson;
  /** The construct paths of the objects that this one was declared to depend on. */
  readonly dependencies: readonly string[];
  /** Whether cdk8s made its name from its construct path. */
  readonly hasGeneratedName: boolean;
  /** The construct path of the object with which it is deleted, if it must outlast its place in the program. */
  readonly owner?: string;
}

export interface Synthesis {
  /** By construct path. */
  readonly objects: ReadonlyMap<string, SynthesisedObject>;
  readonly namespace?: string;
  readonly outputs: object;
}

/** Validates and serialises as `App.synth` does, but keeps the dependencies, which that only turns into an order. */
export function synthesise(declare: (app: App) => Declared): Synthesis {
  const { scope, namespace, outputs } = declare(new App());
  addMissingOwners(scope);
  validate(scope);

  // The ids of the component's own Namespace, and of the guards' bindings for it, hold its name, which may be unknown.
  const keyOf = ({ kind, name, node }: ApiObject): string => {
    if (kind === 'Namespace' && name === namespace) return kind;
    const isOwnBinding = namespace && kind === POLICY_BINDING.kind && node.id.endsWith(`.${namespace}`);
    return isOwnBinding ? node.path.slice(0, -namespace.length) : node.path;
  };
  const dependencies = new Map(objectsIn(scope).map((object) => [object, new Set<string>()]));
  for (const construct of scope.node.findAll()) {
    const targets = new Set(construct.node.dependencies.flatMap(objectsIn).filter((one) => dependencies.has(one)));
    const sources = targets.size ? objectsIn(construct).filter((object) => !targets.has(object)) : [];
    for (const source of sources) targets.forEach((target) => dependencies.get(source)!.add(keyOf(target)));
  }

  const objects = new Map<string, SynthesisedObject>();
  for (const [object, paths] of dependencies) {
    const manifest = object.toJson();
    const hasGeneratedName = manifest.metadata.name === object.chart.generateObjectName(object);
    const owner = ownerOf(object)?.node.path;
    if (owner) paths.add(owner);
    objects.set(keyOf(object), { manifest, dependencies: [...paths], hasGeneratedName, owner });
  }
  return { objects, namespace, outputs };
}

function validate(scope: IConstruct): void {
  const problems = scope.node.findAll().flatMap(({ node }) => node.validate().map((text) => `${node.path}: ${text}`));
  if (problems.length) throw new Error(problems.join('\n'));
}

function objectsIn(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter((construct): construct is ApiObject => ApiObject.isApiObject(construct));
}
