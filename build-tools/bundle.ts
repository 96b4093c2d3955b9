/** Writes `bundled/`: the parts of other packages that the command uses, one CommonJS file each, and their licences. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Bundles } from '../src/bundled';

const ENTRIES: Record<keyof Bundles, string> = {
  commander: `export * from 'commander';`,
  expressions: `export { data, Evaluator, Lexer, Parser } from '@actions/expressions';
    export { TokenType } from '@actions/expressions/lexer';
    export * as ast from '@actions/expressions/ast';`,
  octokit: `export { Octokit } from '@octokit/core';
    export { createAppAuth } from '@octokit/auth-app';
    export { retry } from '@octokit/plugin-retry';
    export { throttling } from '@octokit/plugin-throttling';`,
  prettier: `export { format } from 'prettier/standalone';
    export * as babel from 'prettier/plugins/babel';
    export * as estree from 'prettier/plugins/estree';`,
  re2js: `export { RE2JS } from 're2js';`,
  'shell-quote': `export { parse } from 'shell-quote';`,
  'string-width': `module.exports = require('string-width');`,
  undici: `export { EnvHttpProxyAgent, fetch } from 'undici';`,
};

function licenceOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|third-party-notices)/i.test(file));
  if (!files.length) throw new Error(`${name} has no licence file`);
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  );
}

rmSync('bundled', { recursive: true, force: true });
const inputs = Object.entries(ENTRIES).flatMap(([name, contents]) => {
  const { metafile } = buildSync({
    stdin: { contents, resolveDir: '.' },
    outfile: `bundled/${name}.js`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    // Names stay, since these libraries compare and print them.
    minifyWhitespace: true,
    minifySyntax: true,
    legalComments: 'none',
    metafile: true,
  });
  return Object.keys(metafile.inputs);
});
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
writeFileSync(
  'bundled/LICENSES.txt',
  [...packages]
    .sort()
    .map(licenceOf)
    .join(`\n${'-'.repeat(80)}\n`),
);
