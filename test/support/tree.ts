import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { useScratch } from './paths';

/** Call at the top of a test file. Gives a function that writes files under a new folder, and returns that folder. */
export function useTree() {
  const scratch = useScratch();
  return (files: Record<string, string>, root = scratch()) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
    return root;
  };
}
