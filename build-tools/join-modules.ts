import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { posix, resolve } from 'node:path';
import { BuildOptions, buildSync } from 'esbuild';

const ENTRY = 'lib/index.js';
const JOINED = 'lib/joined.js';
// Node reads JSON faster as JSON than as code.
const BUNDLE: BuildOptions = { bundle: true, platform: 'node', packages: 'external', external: ['./lib/*.json'] };

/**
 * Node takes longer to find and open the library's many small files than to run them. So the modules that the main
 * entry loads move into one file, where each still runs on first use, and their own files point there. Every entry
 * point thus gets the same copy of a class.
 */
export function joinModules(): void {
  const { metafile } = buildSync({ ...BUNDLE, entryPoints: [ENTRY], metafile: true, write: false });
  const files = Object.keys(metafile.inputs).filter((file) => file.endsWith('.js'));
  const load = createRequire(__filename);
  const names = files.map((file) => Object.keys(load(resolve(file))));

  const contents = files.map((file) => `exports['${file}'] = () => require('./${file}');`).join('\n');
  buildSync({ ...BUNDLE, stdin: { contents, resolveDir: '.' }, outfile: JOINED });
  files.forEach((file, index) => {
    const joined = posix.relative(posix.dirname(file), JOINED);
    // An ES module can import only the names that Node sees in the text.
    const visible = `0 && (module.exports = { ${names[index].join(', ')} });`;
    writeFileSync(file, `module.exports = require('./${joined}')['${file}']();\n${visible}\n`);
  });
}
