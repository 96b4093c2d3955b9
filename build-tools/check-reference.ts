/** Writes the charts' JSON Schemas and the manual's list of rules. It reads what generate.ts wrote, so it runs after it. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { valuesSchemaOf } from './values-schema';
import { CODES } from '../src/rules/codes';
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

const rows = Object.entries(CODES)
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .map(([code, meaning]) => `| \`${code}\` | ${meaning} |\n`);
writeFileSync(
  'docs/rules.md',
  `<!-- Generated from src/rules/codes.ts by \`npm run generate\`. Do not edit. -->

# Rules

Each finding has one of these codes, which mean the same at synthesis and in [\`check\`](checking.md), \`import\`, \`plan\`, \`apply\` and [\`doctor\`](troubleshooting.md). By its code you can [silence a finding](checking.md#silencing-a-finding) of \`check\`, or accept one of \`plan\` or \`apply\` with \`--allow\`.

| Rule | Meaning |
|---|---|
${rows.join('')}`,
);
