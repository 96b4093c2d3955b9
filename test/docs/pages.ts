import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/paths';

const names = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const pageOf = (name: string) => ({ name, text: readFileSync(join(ROOT, name), 'utf8') });

/** The README and the pages of the manual. */
export const PAGES = names.map(pageOf);
export const PROJECT_PAGES = ['CHANGELOG.md', 'CONTRIBUTING.md', 'SECURITY.md'].map(pageOf);

export function samplesIn(language: string) {
  return PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(new RegExp(`^ *\`\`\`${language}\\n([^]*?)^ *\`\`\`$`, 'gm'))].map((match) => ({
      place: `${name}:${text.slice(0, match.index).split('\n').length}`,
      code: match[1],
    })),
  );
}
