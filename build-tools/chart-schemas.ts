/** Writes the charts' JSON Schemas. It reads what generate.ts wrote, so it runs after it. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { valuesSchemaOf } from './values-schema';
import { CHARTS } from '../src/sources/charts';

/** One entry a line keeps the files small and their diffs readable. */
const inLines = (entries: object): string =>
  `{\n${Object.entries(entries)
    .map(
      ([key, value]) =>
        `${JSON.stringify(key)}: ${/^(definitions|properties)$/.test(key) ? inLines(value) : JSON.stringify(value)}`,
    )
    .join(',\n')}\n}`;

mkdirSync('schemas', { recursive: true });
for (const chart of CHARTS) {
  const schema = JSON.parse(JSON.stringify(valuesSchemaOf(chart)));
  writeFileSync(`schemas/${chart.name}.schema.json`, `${inLines(schema)}\n`);
}
