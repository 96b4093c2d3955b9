import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { transpile, ModuleKind, ScriptTarget } from 'typescript';
import { SCRATCH } from './measure';

export const ROOT = resolve(__dirname, '..');
export const OUT = join(SCRATCH, 'dist');

mkdirSync(join(SCRATCH, 'node_modules'));
symlinkSync(ROOT, join(SCRATCH, 'node_modules', 'cdk8s-actions-runners'));
for (const name of ['cdk8s', '@pulumi']) {
  symlinkSync(join(ROOT, 'node_modules', name), join(SCRATCH, 'node_modules', name));
}

/** The command of an app that writes to `OUT`. It runs as plain JavaScript, so that no TypeScript loader is timed. */
export function compiled(name: string): string[] {
  const file = join(SCRATCH, `${name}.js`);
  const source = readFileSync(join(__dirname, 'apps', `${name}.ts`), 'utf8');
  writeFileSync(file, transpile(source, { module: ModuleKind.CommonJS, target: ScriptTarget.ES2022 }));
  return [process.execPath, file, OUT];
}
