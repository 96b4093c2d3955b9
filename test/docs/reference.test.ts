import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PAGES, PROJECT_PAGES } from './pages';
import { ROOT } from '../support/paths';

const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link leads to a file and a heading', () => {
  const broken = [...PAGES, ...PROJECT_PAGES].flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, target, anchor]) => {
      const file = join(ROOT, target ? join(dirname(name), target) : name);
      const works = existsSync(file) && (!anchor || anchorsOf(readFileSync(file, 'utf8')).includes(anchor));
      return works ? [] : [`${name}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test('the README links every page', () => {
  const [readme, ...pages] = PAGES;
  expect(pages.filter(({ name }) => !readme.text.includes(`(${name})`)).map(({ name }) => name)).toEqual([]);
});

test('every prop in API.md has a description, and every optional one a default', () => {
  const { types } = JSON.parse(readFileSync(join(ROOT, '.jsii'), 'utf8'));
  const structs = Object.values<any>(types).filter(({ datatype, namespace }) => datatype && !namespace);
  const lacking = structs.flatMap(({ name, properties = [] }) =>
    properties
      .filter(({ optional, docs }) => !docs?.summary || (optional && !docs.default))
      .map((prop) => `${name}.${prop.name}`),
  );
  expect(structs.length).toBeGreaterThan(20);
  expect(lacking).toEqual([]);
});
