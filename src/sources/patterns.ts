import type { RE2JS } from 're2js';
import { bundled } from '../bundled';
import { getOrAdd } from '../manifests/values';

const compiled = new Map<string, RE2JS | undefined>();

/**
 * Whether a regular expression in Go's syntax matches a whole text; nothing, if it is malformed. JavaScript's own engine
 * can take exponential time over a user's pattern.
 */
export function matchesWhole(pattern: string, text: string): boolean | undefined {
  if (/^[\w/-]*$/.test(pattern)) return pattern === text;
  const { RE2JS: engine } = bundled('re2js');
  const compile = (): RE2JS | undefined => {
    try {
      return engine.compile(pattern);
    } catch {
      return undefined;
    }
  };
  return getOrAdd(compiled, pattern, compile)?.matches(text);
}

const IN_GLOB: Record<string, string> = { '**/': '(?:.*/)?', '*': '[^/]*', '?': '[^/]', '[!': '[^' };

/** For the globs of Argo CD's `valueFiles`. */
export function matchesGlob(glob: string, path: string): boolean {
  const pattern = glob
    .replace(/\*\*\/|[*?.+^$()|]|\[[!^]/g, (sign) => IN_GLOB[sign] ?? (sign === '[^' ? sign : `\\${sign}`))
    .replace(/\{([^{}]*)\}/g, (_, choices) => `(?:${choices.replaceAll(',', '|')})`);
  return !!matchesWhole(pattern, path);
}
