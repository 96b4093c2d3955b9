import { InputError } from '../../manifests';
import { InputFile } from '../files/input-file';
import { Installation } from '../helm/installer';
import { itemsOf, Source, textAt } from '../source';

export interface Id {
  readonly name?: string;
  readonly namespace?: string;
}

interface Changeable {
  /** Settings outside the subset that is read, which may change it. */
  readonly unfollowed?: Source[];
}

/** An object on its way through Kustomize and Flux. */
export interface Resource extends Source, Changeable {
  /** What it was called before each change of its name or namespace, the original first. */
  readonly formerIds?: Id[];
  /** For what a generator makes: the path of the file behind each of its keys. */
  readonly generatedFrom?: Record<string, string | undefined>;
}

/** An entry of `helmCharts`. */
export interface RenderedChart extends Installation, Changeable {}

/** The result of building a folder. It holds only the objects of files that may concern runners. */
export interface Build {
  readonly resources: Resource[];
  readonly charts: RenderedChart[];
  /** Every file that went into it, parsed or not. */
  readonly files: InputFile[];
  /** What makes Kustomize fail. */
  readonly faults: InputError[];
  /** The entries whose objects cannot be seen, such as remote bases. */
  readonly unseen: Source[];
  /** Those of them that may hold runners. */
  readonly unread: Source[];
  /** The entries of `configurations`, which hold for every kustomization above theirs too. */
  readonly configurations: Source[];
}

export function joined(builds: Partial<Build>[]): Build {
  const distinct = <T>(listOf: (build: Partial<Build>) => T[] | undefined): T[] => [
    ...new Set(builds.flatMap((build) => listOf(build) ?? [])),
  ];
  return {
    resources: builds.flatMap(({ resources = [] }) => resources),
    charts: builds.flatMap(({ charts = [] }) => charts),
    files: distinct(({ files }) => files),
    faults: distinct(({ faults }) => faults),
    unseen: distinct(({ unseen }) => unseen),
    unread: distinct(({ unread }) => unread),
    configurations: distinct(({ configurations }) => configurations),
  };
}

export const EMPTY = joined([]);

/** A kustomization, followed by what Flux or Argo CD edits into it. Lists add up; of other settings, the last counts. */
export type Settings = readonly Source[];

export function listIn(settings: Settings, ...keys: string[]): Source[] {
  return keys.flatMap((key) => settings.flatMap((one) => itemsOf(one, key)));
}

export function textIn(settings: Settings, ...keys: string[]): string | undefined {
  return settings.flatMap((one) => keys.flatMap((key) => textAt(one, key) ?? [])).at(-1);
}

export function withUnfollowed<T extends Changeable>(resource: T, ...settings: Source[]): T {
  return settings.length ? { ...resource, unfollowed: [...(resource.unfollowed ?? []), ...settings] } : resource;
}

/** The original first, and the present one last. */
export function idsOf({ value: { metadata }, formerIds = [] }: Resource): Id[] {
  return [...formerIds, { name: metadata?.name, namespace: metadata?.namespace }];
}
