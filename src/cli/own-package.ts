import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The folder of the package that is running: a clone, or a copy that npm installed. */
export const PACKAGE_ROOT = join(__dirname, '..', '..');

export const OWN_PACKAGE: { name: string; version: string; devDependencies: Record<string, string> } = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'),
);
