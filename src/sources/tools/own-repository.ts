import { normalize } from 'node:path';
import { isArgo, sourcesOf } from './argo';
import { isFluxKustomization } from './flux';
import { groupBy } from '../../manifests/values';
import { isFolder } from '../../manifests/walk';
import { Repository } from '../files/repository';
import { partOf, Source, textAt } from '../source';

/**
 * Tells which paths of Flux and Argo CD lead into this repository. Others have a root too, and often a `deploy` folder,
 * so this one is taken to be the repository that most of the paths which exist here belong to.
 */
export class OwnRepository {
  private readonly names: Set<string>;

  constructor(
    private readonly repository: Repository,
    objects: Source[],
  ) {
    const sources = objects.flatMap((one) => {
      if (isFluxKustomization(one)) return [partOf(one, 'spec')];
      return isArgo(one, 'Application') ? sourcesOf(one) : [];
    });
    const withOwnPath = sources.filter((source) => !isRoot(source) && this.existing(source));
    const byTool = groupBy(withOwnPath, ({ value }) => !!value.sourceRef);
    this.names = new Set(
      [...byTool.values()].flatMap((group) => {
        const counts = [...groupBy(group, nameOf)].map(([name, same]) => ({ name, count: same.length }));
        const most = counts.reduce((best, { count }) => Math.max(best, count), 0);
        return counts.filter(({ count }) => count === most).map(({ name }) => name);
      }),
    );
  }

  /** The folder of an Application's source, or of the spec of a Flux Kustomization. */
  public folderOf(source: Source): string | undefined {
    const name = nameOf(source);
    const isDeep =
      normalize(textAt(source, 'path') ?? '.')
        .split(/[/\\]/)
        .filter(Boolean).length > 2;
    const isOwn = this.names.has(name) || name === 'flux-system' || isDeep || (!this.names.size && !isRoot(source));
    return isOwn ? this.existing(source) : undefined;
  }

  private existing(source: Source): string | undefined {
    const path = textAt(source, 'path') ?? (source.value?.sourceRef && '.');
    const folder = source.value?.chart ? undefined : this.repository.fromRoot(source.file, path);
    return folder && isFolder(folder) ? folder : undefined;
  }
}

/** A repository has one name under all its addresses. */
function nameOf(source: Source): string {
  const address = textAt(source, 'repoURL')?.replace(/(\.git)?\/?$/, '');
  return address?.split('/').at(-1)!.toLowerCase() ?? textAt(source, 'sourceRef.name') ?? '';
}

function isRoot(source: Source): boolean {
  return /^[./\\]*$/.test(textAt(source, 'path') ?? '');
}
