import { basename, dirname, join, resolve } from 'node:path';
import { Release } from './release';
import { textOf } from '../../manifests/read';
import { isFile } from '../../manifests/walk';
import { installationsIn } from '../files/hints';
import { ancestorsOf, Repository } from '../files/repository';

/** How many folders above a values file its README may be. */
const NEAR = 3;

/** For values files that no readable tool installs: adds what scripts and READMEs show of how they are installed. */
export function withInstallers(releases: Release[], { files }: Repository): Release[] {
  if (!releases.some(({ origin }) => origin.isFound)) return releases;
  const unread = files
    .filter((file) => !file.isHandled && file.type !== 'prose' && file.hints.deploysRunners && !file.failure)
    .map(({ name }) => ({ name, text: textOf(name) }))
    .filter(({ text }) => installationsIn(text).length);
  const hasArgo = files.some(
    ({ type, hints }) => type === 'yaml' && [...hints.kinds].some((kind) => kind.startsWith('Application')),
  );

  return releases.map((release) => {
    const { origin, layers } = release;
    if (!origin.isFound) return release;
    const installer = unread.find(({ name, text }) => name !== origin.file && refersTo(origin.file, name, text));
    const rest = installer && { reference: origin, what: installer.name, isUnread: true };
    const given = installer
      ? []
      : credentialsInReadme(origin.file).map((at) => ({ reference: origin, what: '--set', at }));
    return {
      ...release,
      layers: [...layers, ...(rest ? [rest] : given)],
      seesCluster: !!installer || !hasArgo || undefined,
    };
  });
}

/** Many files are called values.yaml, so that name counts only with its folder's, or from the same folder. */
function refersTo(file: string, from: string, text: string): boolean {
  const [folder, name] = [dirname(resolve(file)), basename(file)];
  const isTelling = !/^values\.ya?ml$/.test(name) || folder === dirname(resolve(from));
  return text
    .split(isTelling ? name : `${basename(folder)}/${name}`)
    .slice(0, -1)
    .some((before) => !/[\w-]$/.test(before));
}

/** The credentials that a README near a values file gives with `--set`. */
function credentialsInReadme(file: string): string[][] {
  const readmes = ancestorsOf(dirname(resolve(file)))
    .slice(0, NEAR)
    .map((folder) => join(folder, 'README.md'))
    .filter(isFile);
  const keys = readmes.flatMap(
    (path) => textOf(path).match(/(?<=--set(?:-\w{4,7})?[ =]["']?)(githubConfigSecret|authSecret)\.github_\w+/g) ?? [],
  );
  return [...new Set(keys)].map((key) => key.split('.'));
}
