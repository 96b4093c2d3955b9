import { dirname, join, resolve, sep } from 'node:path';
import { valueAt, withValue } from './data';
import { toJson } from '../manifests';
import { InputFile } from './files/input-file';
import { Lookup } from './files/lookup';
import { Repository, unreadable } from './files/repository';
import { notRead } from './files/unread';
import { Reporter } from './findings';
import { isFile } from '../manifests/walk';
import { Builder } from './kustomize/build';
import { patchFilesOf } from './kustomize/patches';
import { Build, EMPTY, joined, Resource } from './kustomize/resource';
import { substituted } from './kustomize/substitute';
import { withMarks } from './kustomize/transformers';
import { itemsOf, partOf, Source, textAt } from './source';
import { applicationsOf } from './tools/application-set';
import { destinationOf, isArgo, sourcesOf } from './tools/argo';
import { isFluxKustomization } from './tools/flux';
import { OwnRepository } from './tools/own-repository';
import { isKustomization } from '../manifests/kustomization';
import { MANIFEST_NAME } from '../manifests/read';
import { groupBy } from '../manifests/values';
import { PlacedFinding } from '../rules/finding';
import { shellLine } from '../rules/shell';

/** Flux Kustomizations and Applications that deploy each other nest no deeper than this. */
const DEEPEST = 20;

/** Kustomize leaves an object with this annotation out of its result. */
const LOCAL_CONFIG = ['metadata', 'annotations', 'config.kubernetes.io/local-config'];

/**
 * The objects of a repository as they are deployed. A file that kustomizations, Flux or Argo CD include comes once for
 * each outermost one of them, as that leaves it; any other file comes as it stands.
 */
export function deployedIn(repository: Repository): Build {
  const given = repository.files.filter((file) => file.isRelevant);
  // A patch that is named alone is still a patch.
  for (const file of given.filter(({ isNamed, path }) => isNamed && path !== '-')) {
    const settings = new Builder(repository).kustomizationIn(dirname(file.path))?.source;
    if (settings && patchFilesOf([settings], repository).includes(file)) file.isPartOfAnother = true;
  }

  let build = buildAll(given, repository);
  const holders = skippedValues(build, repository);
  for (const file of holders) file.isRelevant = true;
  if (holders.length) build = buildAll(given, repository);
  return build;
}

function buildAll(given: InputFile[], repository: Repository): Build {
  const builds = new Map<InputFile, Build>();
  const reached = new Set<InputFile>();
  const deployers = given.filter(deploysOthers);
  const objects = deployers.flatMap((file) => file.objects);
  const tools = {
    builder: new Builder(repository),
    stored: new Lookup(repository),
    own: new OwnRepository(repository, objects),
  };
  // Outer files first, since those tend to include the others.
  const depths = new Map(given.map((file) => [file, resolve(file.path).split(sep).length]));
  for (const file of deployers.sort((a, b) => depths.get(a)! - depths.get(b)!)) {
    if (reached.has(file)) continue;
    const [build = EMPTY] = repository.attempt(() => [new Deployment(file, tools).build()]);
    for (const inner of [file, ...build.files]) {
      reached.add(inner);
      builds.delete(inner);
    }
    builds.set(file, build);
  }
  const alone = (file: InputFile): Partial<Build> => (reached.has(file) ? EMPTY : { resources: file.objects });
  return joined(given.map((file) => (file.isPartOfAnother ? EMPTY : (builds.get(file) ?? alone(file)))));
}

/** Files that hold a release's values without mentioning runners. They must be built too, since patches may change them. */
function skippedValues({ resources, files }: Build, repository: Repository): InputFile[] {
  const references = resources
    .filter(({ file }) => repository.known(file)!.hints.mentionsRunners)
    .flatMap((one) => itemsOf(one, 'spec', 'valuesFrom'));
  const isReferred = (file: InputFile, { kind, name }: any): boolean =>
    file.hints.kinds.has(kind) &&
    file.objects.some(({ value }) => value.kind === kind && String(name).includes(value.metadata?.name));
  return files.filter((file) => !file.isRelevant && references.some(({ value }) => isReferred(file, value ?? {})));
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

interface Tools {
  readonly builder: Builder;
  readonly stored: Lookup;
  readonly own: OwnRepository;
}

/** All that is deployed from one file. */
class Deployment {
  /** Flux's first Kustomization deploys the file that it stands in. */
  private readonly followed = new Set<string>();
  private readonly configMaps = new Map<unknown, Resource>();

  constructor(
    private readonly entry: InputFile,
    private readonly tools: Tools,
  ) {}

  public build(): Build {
    const {
      entry,
      tools: { builder },
    } = this;
    const first = holdsKustomization(entry) ? builder.kustomization(entry) : builder.file(entry);
    const build = this.withDeployed(first, 0, `kustomize build --enable-helm ${shellLine(dirname(entry.path))}`);
    return { ...build, resources: distinct(build.resources) };
  }

  /** Adds what the Flux Kustomizations and Applications in a build deploy. `command` renders that build. */
  private withDeployed(build: Build, depth: number, command: string, parent?: Resource): Build {
    const common = [...(parent?.caveats ?? []), ...build.faults.map((fault) => unreadable(fault))];
    const placeOf = ({ unfollowed = [] }: Pick<Resource, 'unfollowed'>): Partial<Source> => ({
      entry: this.entry.name,
      cluster: parent?.cluster,
      caveats: [...common, ...unfollowed.flatMap((setting) => unreadSetting(setting, command))],
    });
    const resources = build.resources
      .filter(({ value }) => [undefined, 'false'].includes(valueAt(value, LOCAL_CONFIG)))
      .map((one) => ({ ...one, ...placeOf(one) }));
    const charts = build.charts.map((one) => ({ ...one, origin: { ...one.origin, ...placeOf(one) } }));
    const unread = build.unread.map((entry) => ({ ...entry, caveats: unreadEntry(entry, command) }));
    for (const one of resources) if (one.value.kind === 'ConfigMap') this.configMaps.set(one.value.metadata?.name, one);

    const deployers = resources.flatMap((one): Resource[] => {
      if (isArgo(one, 'ApplicationSet')) return applicationsOf(one).applications;
      return isFluxKustomization(one) || isArgo(one, 'Application') ? [one] : [];
    });
    const deployed = deployers.map((deployer) => {
      const key = toJson([deployer.file, deployer.value.spec ?? null]);
      if (this.followed.has(key) || depth > DEEPEST) return EMPTY;
      this.followed.add(key);
      const name = shellLine(textAt(deployer, 'metadata.name') ?? 'NAME');
      if (!isFluxKustomization(deployer)) {
        const application = { ...deployer, cluster: destinationOf(deployer) };
        return this.withDeployed(this.ofArgo(deployer), depth + 1, `argocd app manifests ${name}`, application);
      }
      const cluster = textAt(deployer, 'spec.kubeConfig.secretRef.name') ?? deployer.cluster;
      const [path, namespace] = [textAt(deployer, 'spec.path') ?? '.', textAt(deployer, 'metadata.namespace')];
      const render = `flux build kustomization ${name}${namespace ? ` -n ${shellLine(namespace)}` : ''} --path ${shellLine(path)}`;
      return this.withDeployed(this.ofFlux(deployer), depth + 1, render, { ...deployer, cluster });
    });
    return joined([{ ...build, resources, charts, unread }, ...deployed]);
  }

  private ofFlux(flux: Resource): Build {
    const { builder, stored, own } = this.tools;
    const spec = partOf(flux, 'spec');
    const folder = own.folderOf(spec);
    if (!folder) return EMPTY;
    const build = builder.folder(folder, true, spec);
    const find = (name: unknown): Resource | undefined =>
      this.configMaps.get(name) ?? stored.find('ConfigMap', name, flux);
    const { labels, annotations } = spec.value.commonMetadata ?? {};
    const marked = (one: Resource): Resource =>
      withMarks(withMarks(one, 'labels', [labels]), 'annotations', [annotations]);
    return { ...build, resources: substituted(build.resources, flux, find).map(marked) };
  }

  private ofArgo(application: Resource): Build {
    const namespace = textAt(application, 'spec.destination.namespace');
    const builds = sourcesOf(application).map((source) => {
      const folder = this.tools.own.folderOf(source);
      if (!folder || isFile(join(folder, 'Chart.yaml'))) return EMPTY;
      const { recurse, include, exclude } = source.value.directory ?? {};
      // Without its patterns, files would be taken that it does not deploy. They are read as they stand instead.
      if (include || exclude) return EMPTY;
      return this.tools.builder.folder(folder, !!recurse, source.value.kustomize && partOf(source, 'kustomize'));
    });
    const build = joined(builds);
    const placed = (one: Resource): Resource =>
      !namespace || one.value.metadata?.namespace || one.value.kind === 'Namespace'
        ? one
        : { ...one, value: withValue(one.value, ['metadata', 'namespace'], namespace) };
    return {
      ...build,
      resources: build.resources.map(placed),
      charts: build.charts.map((one) => ({ ...one, namespace: one.namespace ?? namespace })),
    };
  }
}

function unreadSetting(setting: Source, command: string): PlacedFinding[] {
  const findings: PlacedFinding[] = [];
  const wording = notRead('may change runners in a way that is not read', command);
  new Reporter(findings, setting).unread({
    ...wording,
    consequence: 'they are checked without that change, and not imported',
  });
  return findings;
}

/** A remote base stops an import. A single remote file, such as a controller's manifest, changes no pool and does not. */
function unreadEntry(entry: Source, command: string): PlacedFinding[] {
  const findings: PlacedFinding[] = [];
  const wording = notRead('is not in this repository, and may hold runners', command);
  new Reporter(findings, entry).add('warning', [], wording, !MANIFEST_NAME.test(entry.value));
  return findings;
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
