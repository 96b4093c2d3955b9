import fc from 'fast-check';
import { ALTERNATIVES, FAR_REACHING, NUMBERS, ODD_NUMBERS, QUANTITIES, Row, SLIPS, TEXTS, USUAL } from './samples';
import { DEFINITIONS, SUBJECTS } from './subjects';

const NEAR_MISSES = 0.2;

/** A construct and its props as plain data, in which `{ $: 'ContainerMode', dind: {…} }` stands for a factory. */
export interface Case {
  construct: string;
  props: any;
}

const typeOf = (schema: any): string | undefined =>
  schema.$ref ??
  schema['x-class'] ??
  (schema.items || schema.additionalProperties ? typeOf(schema.items ?? schema.additionalProperties) : undefined);
const fieldsOf = (type: string | undefined): [string, any][] => Object.entries(DEFINITIONS[type!]?.properties ?? {});

const reachable = new Map<string, Set<string>>();
/** Each `type field` at or below a type. */
function fieldsBelow(type: string | undefined): Set<string> {
  if (!reachable.has(type!)) {
    const below = fieldsOf(type).flatMap(([name, schema]) => [`${type} ${name}`, ...fieldsWithin(name, schema)]);
    reachable.set(type!, new Set(below));
  }
  return reachable.get(type!)!;
}

/** No new pod may have ephemeral containers, whatever is in them. */
function fieldsWithin(name: string, schema: any) {
  return fieldsBelow(name === 'ephemeralContainers' ? undefined : typeOf(schema));
}

/** Builds props that set a few chosen fields, however deep they are, and some of the fields around them. */
class Builder {
  constructor(private readonly numbers: Iterator<number>) {}

  public build(): Case {
    const { name } = this.pick(SUBJECTS.flatMap((subject) => Array(subject.weight).fill(subject)));
    const type = `props.${name}Props`;
    const all = [...fieldsBelow(type)];
    const [ofKubernetes, ours] = [true, false].map((is) => all.filter((field) => field.startsWith('k8s.') === is));
    const targets = this.some(2, () => this.pick(ofKubernetes.length && this.chance(0.6) ? ofKubernetes : ours));
    return { construct: name, props: this.object(type, targets) };
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.numbers.next().value % choices.length];
  }

  private chance(probability: number) {
    return this.numbers.next().value % 1000 < probability * 1000;
  }

  private some<T>(most: number, make: (index: number) => T) {
    return Array.from({ length: 1 + (this.numbers.next().value % most) }, (_, index) => make(index));
  }

  private object(type: string, targets: string[]) {
    const { required = [], isFactory } = DEFINITIONS[type];
    const short = type.replace(/^.*\./, '');
    const fields = fieldsOf(type);
    const chosen = new Map<string, string[]>();
    for (const target of targets) {
      const ways = fields.filter(([name, of]) => target === `${type} ${name}` || fieldsWithin(name, of).has(target));
      // Every construct has a template, while most refuse some container modes.
      const direct = this.chance(0.5) && ways.find(([name]) => name === 'template');
      const [name] = direct || (this.pick(ways) ?? []);
      if (name) chosen.set(name, [...(chosen.get(name) ?? []), target]);
    }

    const pattern = isFactory ? /./ : this.chance(0.95) && ALTERNATIVES[short];
    const alternatives = fields.map(([name]) => name).filter((name) => pattern && pattern.test(name));
    const only = alternatives.find((name) => chosen.has(name)) ?? this.pick(alternatives);
    const hasTarget = targets.some((target) => target.startsWith(`${type} `));
    const extra = Math.min((hasTarget ? 2 : 0.7) / fields.length, 0.4);
    const oddsOf = (field: string) => (USUAL.test(field) ? 0.9 : FAR_REACHING.test(field) ? 0.12 : extra);
    const isSet = (name: string) =>
      alternatives.includes(name)
        ? name === only
        : chosen.has(name) || required.includes(name) || this.chance(oddsOf(`${short}.${name}`));

    const entries = fields
      .filter(([name, schema]) => (!schema['x-class'] || DEFINITIONS[schema['x-class']]) && isSet(name))
      .map(([name, schema]) => [name, this.value(schema, `${short}.${name}`, chosen.get(name) ?? [])]);
    return { ...(isFactory && { $: type }), ...Object.fromEntries(entries) };
  }

  private value(schema: any, field: string, targets: string[]): any {
    const type = schema.$ref ?? schema['x-class'];
    if (field.endsWith('.matchFields') && type && this.chance(0.8)) {
      return { key: this.text('matchFields:key'), operator: 'In', values: [this.text('.nodeName')] };
    }
    if (type) return this.object(type, targets);
    if (schema.items) {
      if (this.chance(0.03)) return [];
      const items = this.some(this.chance(0.4) ? 2 : 1, (at) => this.value(schema.items, field, at ? [] : targets));
      if (/PodSpec\.containers/.test(field) && this.chance(0.7)) this.makeMain(items[0]);
      return this.chance(0.04) ? [...items, structuredClone(items[0])] : items;
    }
    if (schema.additionalProperties) {
      const isStorage = field.startsWith('VolumeResource') && this.chance(0.9);
      const keys = isStorage ? ['storage'] : this.some(2, () => this.text(`${field}:key`));
      return Object.fromEntries(
        keys.map((key) => [key, this.value(schema.additionalProperties, `${field}[${key}]`, [])]),
      );
    }
    if (schema.type === 'boolean') return this.chance(0.6);
    if (schema.anyOf && schema.pattern) return this.fromRows(QUANTITIES, field, () => '1');
    if (schema.anyOf ? this.chance(0.6) : /integer|number/.test(schema.type)) {
      return this.fromRows(NUMBERS, field, () => this.pick(ODD_NUMBERS));
    }
    const options = schema.enum ?? schema['x-allowed'];
    return this.text(field, options ? [[/./, options]] : TEXTS);
  }

  /** Most changes to a container are to the one that the construct generates. */
  private makeMain(container: any) {
    container.name = '$main';
    delete container.image;
  }

  private text(field: string, rows = TEXTS) {
    return this.fromRows(rows, field, (usual) => this.pick(SLIPS)(usual));
  }

  private fromRows<T>(rows: Row<T>[], field: string, slip: (usual: T) => T): T {
    const [, usual, odd = []] = rows.find(([pattern]) => pattern.test(field))!;
    if (!this.chance(NEAR_MISSES)) return this.pick(usual);
    return odd.length && this.chance(0.6) ? this.pick(odd) : slip(this.pick(usual));
  }
}

/** Names the main containers, and mostly declares the volumes and claims that containers refer to. */
function connect(value: any, main: string, declare: boolean): any {
  if (typeof value !== 'object') return value === '$main' ? main : value;
  if (Array.isArray(value)) return value.map((item) => connect(item, main, declare));
  const mainOf = { listenerTemplate: 'listener', jobPod: '$job', webhookServer: 'github-webhook-server' };
  const entries = Object.entries(value).map(([key, field]) => [
    key,
    connect(field, mainOf[key] ?? (key === 'actionsMetricsServer' ? 'actions-metrics-server' : main), declare),
  ]);
  const object = Object.fromEntries(entries);
  // Of two containers with one name, merging would hide the first from the server.
  const names = new Set<string>();
  for (const list of ['containers', 'initContainers'].filter((key) => object[key])) {
    object[list] = object[list].filter(({ name }) => !names.has(name) && names.add(name));
  }
  const containers = declare ? [...(object.containers ?? []), ...(object.initContainers ?? [])] : [];
  const add = (list: string, used: { name: string }[] = [], source: object) => {
    for (const { name } of used) {
      if (!object[list]?.some((one) => one.name === name)) (object[list] ??= []).push({ name, ...source });
    }
  };
  for (const { volumeMounts, volumeDevices, resources } of containers) {
    add('volumes', volumeDevices, { persistentVolumeClaim: { claimName: 'disk' } });
    add('volumes', volumeMounts, { emptyDir: {} });
    add('resourceClaims', resources?.claims, { resourceClaimTemplateName: 'gpu' });
  }
  return object;
}

export const anyCase: fc.Arbitrary<Case> = fc
  .noBias(fc.infiniteStream(fc.nat(), { noHistory: true }))
  .map((numbers) => {
    const { construct, props } = new Builder(numbers).build();
    const { container } = SUBJECTS.find(({ name }) => name === construct)!;
    return { construct, props: connect(props, container, numbers.next().value % 10 > 0) };
  });
