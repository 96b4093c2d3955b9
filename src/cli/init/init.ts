import { lstatSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { packOwnPackage } from './pack';
import { CDK8S, projectFiles, PULUMI, PYTHON } from './project';
import { explained } from '../../manifests/document';
import { writeFiles } from '../crd/write-files';
import { OWN_PACKAGE } from '../own-package';

export function runInit(folder: string, { pulumi, python }: { pulumi?: boolean; python?: boolean }): void {
  const kind = pulumi ? PULUMI : python ? PYTHON : CDK8S;
  // In a folder of its own, since the tarball that a user installed may lie in this one.
  const tarball = `vendor/${OWN_PACKAGE.name}-${OWN_PACKAGE.version}.tgz`;
  const texts = projectFiles(kind, projectName(folder), tarball);

  const statOf = (name: string): ReturnType<typeof lstatSync> =>
    explained(folder, () => lstatSync(join(folder, name), { throwIfNoEntry: false }));
  const taken = [...Object.keys(texts), tarball, ...kind.outputs].filter(statOf);
  if (statOf('vendor')?.isSymbolicLink()) taken.push('a link named vendor');
  if (taken.length) {
    throw new Error(`${folder} already has ${taken.join(', ')}, so nothing was written; give a new folder`);
  }

  const ignored = ['node_modules', ...kind.outputs].map((name) => `/${name}/`);
  const hasIgnoreFile = statOf('.gitignore');
  if (!hasIgnoreFile) texts['.gitignore'] = `${ignored.join('\n')}\n`;
  const files = Object.entries({ ...texts, [tarball]: packOwnPackage() });
  writeFiles(
    folder,
    files.map(([name, content]) => ({ path: join(folder, name), content: Buffer.from(content) })),
  );

  const lines = [
    `Wrote ${files.map(([name]) => name).join(', ')}.`,
    'Commit them all: the project installs the library from that tarball.',
    ...(hasIgnoreFile ? [`Your .gitignore is unchanged. It should list ${ignored.join(' and ')}.`] : []),
    `Next, in ${resolve(folder)}:`,
    ...['npm install', ...kind.steps].map((step) => `  ${step}`),
  ];
  process.stderr.write(`${lines.join('\n')}\n`);
}

/** The folder's name, as far as npm and Pulumi both accept it. */
function projectName(folder: string): string {
  const words = basename(resolve(folder))
    .toLowerCase()
    .slice(0, 100)
    .match(/[a-z\d]+/g);
  return words?.join('-') ?? 'runners';
}
