// Adds python/_dicts.py to the Python source that jsii-pacmak wrote to the given folder. pacmak has no hook for that.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE = 'cdk8s_actions_runners';
/** It hides a module's private classes, so ours has to run first. */
const PUBLISH = '\npublication.publish()\n';

const root = join(process.argv[2], 'src', PACKAGE);
copyFileSync(join(__dirname, 'python', '_dicts.py'), join(root, '_dicts.py'));
for (const file of [join(root, '__init__.py'), join(root, 'k8s', '__init__.py')]) {
  const source = readFileSync(file, 'utf8');
  if (!source.includes(PUBLISH)) throw new Error(`${file} does not call publication.publish()`);
  writeFileSync(
    file,
    source.replace(PUBLISH, `\nfrom ${PACKAGE}._dicts import accept_dicts\naccept_dicts(globals())\n${PUBLISH}`),
  );
}
