import { dirname, join, resolve, sep } from 'node:path';
import { withValue } from './data';
import { toJson } from '../manifests';
import { InputFile } from './files/input-file';
import { Lookup } from './files/lookup';
import { Repository } from './files/repository';
import { isFile } from '../manifests/walk';
import { Build, Builder, EMPTY, joined } from './kustomize/build';
import { patchFilesOf } from './kustomize/patches';
import { Resource, withUnfollowed } from './kustomize/resource';
import { substituted } from './kustomize/substitute';
import { partOf, textAt } from './source';
import { applicationsOf } from './tools/application-set';
import { destinationOf, isArgo, sourcesOf } from './tools/argo';
import { isFluxKustomization } from './tools/flux';
import { OwnRepository } from './tools/own-repository';
import { isKustomization } from '../manifests/kustomization';
import { groupBy } from '../manifests/values';

/** Flux Kustomizations and Applications that deploy each other nest no deeper than this. */
const DEEPEST = 20;

/**
 * The objects of a repository as they are deployed. A file that kustomizations, Flux or Argo CD include comes once for
 * each outermost one of them, as that leaves it; any other file comes as it stands.
 */
export function deployedIn(repository: Repository): Build {
  const given = repository.files.filter((file) => file.isRelevant);
  // A patch that is named alone is still a patch.
  for (const file of given.filter(({ isNamed, path }) => isNamed && path !== '-')) {
    const settings = new Builder(repository).kustomizationIn(dirname(file.path))?.source;
    if (settings && patchFilesOf(settings, repository).includes(file)) file.isPartOfAnother = true;
  }

  const builds = new Map<InputFile, Build>();
  const reached = new Set<InputFile>();
  const stored = new Lookup(repository);
  const deployers = given.filter(deploysOthers);
  const own = new OwnRepository(
    repository,
    deployers.flatMap(({ objects }) => objects),
  );
  // Outer files first, since those tend to include the others.
  const depths = new Map(given.map((file) => [file, resolve(file.path).split(sep).length]));
  for (const file of deployers.sort((a, b) => depths.get(a)! - depths.get(b)!)) {
    if (reached.has(file)) continue;
    const deployment = new Deployment(repository, file, stored, own);
    const [build = EMPTY] = repository.attempt(() => [deployment.build()]);
    for (const inner of deployment.builder.reached) {
      reached.add(inner);
      builds.delete(inner);
    }
    builds.set(file, build);
  }
  const alone = (file: InputFile): Build => (reached.has(file) ? EMPTY : { resources: file.objects, charts: [] });
  return joined(given.map((file) => (file.isPartOfAnother ? EMPTY : (builds.get(file) ?? alone(file)))));
}

function holdsKustomization(file: InputFile): boolean {
  return file.documents.length === 1 && isKustomization(file.documents[0]);
}

function deploysOthers(file: InputFile): boolean {
  if (file.isKustomization || holdsKustomization(file)) return true;
  return file.objects.some(
    (one) => isFluxKustomization(one) || isArgo(one, 'Application') || isArgo(one, 'ApplicationSet'),
  );
}

/** All that is deployed from one file. */
class Deployment {
  public readonly builder: Builder;
  /** Flux's first Kustomization deploys the file that it stands in. */
  private readonly followed = new Set<string>();
  private readonly configMaps = new Map<unknown, Resource>();

  constructor(
    repository: Repository,
    private readonly entry: InputFile,
    private readonly stored: Lookup,
    private readonly own: OwnRepository,
  ) {
    this.builder = new Builder(repository);
  }

  public build(): Build {
    const { builder, entry } = this;
    const first = holdsKustomization(entry) ? builder.kustomization(entry) : builder.file(entry);
    const { resources, charts } = this.withDeployed(first, 0);
    return { resources: distinct(resources), charts };
  }

  /** Adds what the Flux Kustomizations and Applications in a build deploy. */
  private withDeployed(build: Build, depth: number, parent?: Resource): Build {
    const place = { entry: this.entry.name, cluster: parent?.cluster };
    const inherited = parent?.unfollowed ?? [];
    const resources = build.resources.map((one) => withUnfollowed({ ...one, ...place }, ...inherited));
    const charts = build.charts.map((one) => ({ ...one, origin: { ...one.origin, ...place } }));
    for (const one of resources) if (one.value.kind === 'ConfigMap') this.configMaps.set(one.value.metadata?.name, one);

    const deployers = resources.flatMap((one): Resource[] => {
      if (isArgo(one, 'ApplicationSet')) return applicationsOf(one).applications;
      return isFluxKustomization(one) || isArgo(one, 'Application') ? [one] : [];
    });
    const deployed = deployers.map((deployer) => {
      const key = toJson([deployer.file, deployer.value.spec ?? null]);
      if (this.followed.has(key) || depth > DEEPEST) return EMPTY;
      this.followed.add(key);
      const [inner, cluster] = isFluxKustomization(deployer)
        ? [this.ofFlux(deployer), textAt(deployer, 'spec.kubeConfig.secretRef.name') ?? deployer.cluster]
        : [this.ofArgo(deployer), destinationOf(deployer)];
      return this.withDeployed(inner, depth + 1, { ...deployer, cluster });
    });
    return joined([{ resources, charts }, ...deployed]);
  }

  private ofFlux(flux: Resource): Build {
    const spec = partOf(flux, 'spec');
    const folder = this.own.folderOf(spec);
    if (!folder) return EMPTY;
    const { resources, charts } = this.builder.finish(this.builder.folder(folder, true), spec, folder);
    const find = (name: unknown): Resource | undefined =>
      this.configMaps.get(name) ?? this.stored.find('ConfigMap', name, flux);
    return { resources: substituted(resources, flux, find), charts };
  }

  private ofArgo(application: Resource): Build {
    const namespace = textAt(application, 'spec.destination.namespace');
    const builds = sourcesOf(application).map((source) => {
      const folder = this.own.folderOf(source);
      if (!folder || isFile(join(folder, 'Chart.yaml'))) return EMPTY;
      const { recurse, include, exclude } = source.value.directory ?? {};
      // Without its patterns, files would be taken that it does not deploy. They are read as they stand instead.
      if (include || exclude) return EMPTY;
      return this.builder.finish(this.builder.folder(folder, !!recurse), partOf(source, 'kustomize'), folder);
    });
    const { resources, charts } = joined(builds);
    const placed = (one: Resource): Resource =>
      !namespace || one.value.metadata?.namespace || one.value.kind === 'Namespace'
        ? one
        : { ...one, value: withValue(one.value, ['metadata', 'namespace'], namespace) };
    return {
      resources: resources.map(placed),
      charts: charts.map((one) => ({ ...one, namespace: one.namespace ?? namespace })),
    };
  }
}

/** A file that two Applications or Kustomizations deploy alike is still one object. */
function distinct(resources: Resource[]): Resource[] {
  const groups = groupBy(
    resources,
    ({ file, cluster, value }) => `${file} ${cluster} ${value.kind} ${value.metadata?.name}`,
  );
  const keyOf = (one: Resource): string => `${one.locate([]).line} ${toJson(one.value)}`;
  const repeats = [...groups.values()].flatMap((group) =>
    group.length > 1 ? [...groupBy(group, keyOf).values()].flatMap((same) => same.slice(1)) : [],
  );
  const dropped = new Set(repeats);
  return resources.filter((one) => !dropped.has(one));
}
