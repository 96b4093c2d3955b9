import { Dependency } from './local-charts';
import { recognizedChart } from './recognize';
import { isAbsent, Layers } from './release';
import { isMapping, Mapping } from '../../manifests';
import { Wording } from '../../rules/finding';
import { show } from '../../rules/problem';
import { chartNamed } from '../charts';
import { Chart } from '../charts/chart';
import { valueAt } from '../data';
import { itemsOf, partOf, textAt } from '../source';

/** What a parent's layers pass to a subchart. `enabled` is there for the parent's condition. */
export function layersUnder(key: string, layers: Layers): Layers {
  const own = layers.flatMap((layer): Layers => {
    if (layer.at) return layer.at[0] === key && layer.at.length > 1 ? [{ ...layer, at: layer.at.slice(1) }] : [];
    if (isAbsent(layer)) return [layer];
    return isMapping(valueAt(layer.value, [key])) ? [{ ...partOf(layer, key), isSecret: layer.isSecret }] : [];
  });
  return without(['enabled'], own);
}

/** Layers without some keys at their top. */
export function without(keys: string[], layers: Layers): Layers {
  return layers.flatMap((layer): Layers => {
    if (layer.at || isAbsent(layer)) return keys.includes(String(layer.at?.[0])) ? [] : [layer];
    const kept = Object.entries(layer.value).filter(([key]) => !keys.includes(key));
    return [{ ...layer, value: Object.fromEntries(kept) }];
  });
}

export function conditionsOf({ entry }: Dependency): string[] {
  return textAt(entry, 'condition')?.trim().split(',').filter(Boolean) ?? [];
}

export function tagsOf({ entry }: Dependency): string[] {
  return itemsOf(entry, 'tags').map(({ value }) => String(value));
}

/** The keys under which values go to our charts, as far as the values alone show. */
export function subchartsIn(values: Mapping): { key: string; chart: Chart }[] {
  return Object.entries(recognizedChart(values) ? {} : values).flatMap(([key, part]) => {
    const isPool = valueAt(part, 'githubConfigUrl') !== undefined;
    const chart = chartNamed(key) ?? (isPool ? recognizedChart(part) : undefined);
    return chart && isMapping(part) ? [{ key, chart }] : [];
  });
}

/**
 * The key that turns a dependency off, as Helm decides it: the first condition that is a boolean, or else its tags, of
 * which one that is true is enough. Tags are always those of the outermost chart.
 */
export function switchedOffBy(dependency: Dependency, values: Mapping, tags: unknown): string | undefined {
  const deciding = conditionsOf(dependency).find((key) => typeof valueAt(values, key) === 'boolean');
  if (deciding) return valueAt(values, deciding) ? undefined : deciding;
  const own = tagsOf(dependency);
  const off = own.find((tag) => valueAt(tags, [tag]) === false);
  return off && !own.some((tag) => valueAt(tags, [tag]) === true) ? `tags.${off}` : undefined;
}

export function switchedOff(key: string): Wording {
  const consequence = `the subchart ${show(key)} is not installed, and is left out`;
  return { code: 'not-imported', message: 'is false', consequence, fix: '' };
}
