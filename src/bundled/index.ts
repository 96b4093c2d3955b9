import type * as Expressions from '@actions/expressions' with { 'resolution-mode': 'import' };
import type * as Ast from '@actions/expressions/ast' with { 'resolution-mode': 'import' };
import type { TokenType } from '@actions/expressions/lexer' with { 'resolution-mode': 'import' };
import type { createAppAuth } from '@octokit/auth-app' with { 'resolution-mode': 'import' };
import type { Octokit } from '@octokit/core' with { 'resolution-mode': 'import' };
import type { retry } from '@octokit/plugin-retry' with { 'resolution-mode': 'import' };
import type { throttling } from '@octokit/plugin-throttling' with { 'resolution-mode': 'import' };
import type * as Commander from 'commander';
import type { format, Plugin } from 'prettier';
import type { RE2JS } from 're2js';
import type { parse } from 'shell-quote';
import type * as Undici from 'undici';

/** What build-tools/bundle.ts takes from each package that only the command needs. */
export interface Bundles {
  readonly commander: typeof Commander;
  readonly expressions: Pick<typeof Expressions, 'data' | 'Evaluator' | 'Lexer' | 'Parser'> & {
    readonly ast: typeof Ast;
    readonly TokenType: typeof TokenType;
  };
  readonly octokit: {
    readonly Octokit: typeof Octokit;
    readonly createAppAuth: typeof createAppAuth;
    readonly retry: typeof retry;
    readonly throttling: typeof throttling;
  };
  readonly prettier: { readonly format: typeof format; readonly babel: Plugin; readonly estree: Plugin };
  readonly re2js: { readonly RE2JS: typeof RE2JS };
  readonly 'shell-quote': { readonly parse: typeof parse };
  readonly 'string-width': (text: string) => number;
  readonly undici: Pick<typeof Undici, 'EnvHttpProxyAgent' | 'fetch'>;
}

/** Loads a bundle on its first use. The folder `bundled` lies beside both `src` and `lib`. */
export function bundled<Name extends keyof Bundles>(name: Name): Bundles[Name] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- built, so there is nothing to import
  return require(`../../bundled/${name}.js`);
}
