import { ChartName } from './chart-names';
import { KeySchema, KeyTable } from './keys';
import { Definitions } from '../../crd-gen/generate/inline';
import { DEFINITIONS } from '../../crds';
import { Mapping } from '../../manifests/values';
import { valueAt, withValue } from '../data';

/** Keys that the chart reads only while a condition holds. */
export interface Gate {
  readonly keys: string[];
  readonly isOpen: (values: any) => unknown;
  /** The setting that makes the chart read them. */
  readonly needs: string;
}

/** Keys beside a switch, which count only while it is on. */
export function switched(group: string, name: string, keys: string[]): Gate {
  return {
    keys: keys.map((key) => `${group}.${key}`),
    isOpen: (values) => valueAt(values, `${group}.${name}`),
    needs: `${group}.${name}: true`,
  };
}

export interface ChartFacts {
  readonly name: ChartName | 'experimental';
  /** The release of the chart that is meant where none is pinned. No later one is known whole. */
  readonly version: string;
  /** The last minor release of which any keys are known, if that is a later one. */
  readonly newestMinor?: string;
  /** From this release on, or a little before, one of its CRDs is too large for a client-side apply. */
  readonly largeCrdsSince?: string;
  readonly keys: KeyTable;
  /** Keys that no other chart is likely to have, be it one of these four or not. */
  readonly distinctiveKeys: string[];
  readonly gates: Gate[];
  /** Groups of keys that older releases of the chart took as one switch, with the key that is the switch now. */
  readonly formerSwitches?: Record<string, string>;
  /** What to do about keys that people often write, where no spelling leads to the right one. */
  readonly hints: Record<string, string>;
}

export interface Chart extends ChartFacts {
  /** The name of the schema of the values in `definitions`, which has one for each group of keys. */
  readonly root: string;
  readonly definitions: Definitions;
  /** What values.yaml sets. */
  readonly presets: Mapping;
}

export function defineChart(facts: ChartFacts): Chart {
  const root = 'values';
  const groups: Record<string, { type: string; properties: Record<string, KeySchema> }> = {};
  let presets: unknown = {};
  for (const [key, schema] of Object.entries(facts.keys)) {
    const path = key.split('.');
    path.forEach((name, depth) => {
      const group = [root, ...path.slice(0, depth)].join('.');
      groups[group] ??= { type: 'object', properties: {} };
      groups[group].properties[name] = depth === path.length - 1 ? schema : { $ref: `${group}.${name}` };
    });
    if (schema.preset !== undefined) presets = withValue(presets, path, schema.preset);
  }
  return { ...facts, root, definitions: { ...DEFINITIONS, ...groups }, presets: presets as Mapping };
}
