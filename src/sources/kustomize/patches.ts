import { dirname } from 'node:path';
import { withOperation } from './json-patch';
import { withMerged } from './merge-patch';
import { Build, idsOf, joined, listIn, RenderedChart, Resource, Settings, withUnfollowed } from './resource';
import { isNamedBy, isSelected, matches } from './selectors';
import { InputError, isMapping, parseDocuments } from '../../manifests';
import { TemplateError } from '../../manifests/document';
import { show } from '../../rules/problem';
import { InputFile } from '../files/input-file';
import { Repository } from '../files/repository';
import { isRunnerObject } from '../files/unread';
import { refusal } from '../helm/layers';
import { itemsOf, partOf, Source, sourceOf } from '../source';

/** Kustomize applies the first before it changes names and labels, and the second after. */
export const EARLY_PATCHES = ['patchesStrategicMerge', 'patches'];
export const LATE_PATCHES = ['patchesJson6902'];

/** The kinds that our charts render, and that `import` makes anew. */
const RENDERED_KINDS = [
  ...['AutoscalingRunnerSet', 'Deployment', 'ServiceAccount', 'Secret'],
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
];

export function patchFilesOf(settings: Settings, repository: Repository): InputFile[] {
  return listIn(settings, ...EARLY_PATCHES, ...LATE_PATCHES).flatMap((entry) => fileOf(entry, repository) ?? []);
}

function pathOf({ value }: Source): unknown {
  return isMapping(value) ? value.path : /[\n{]/.test(String(value)) ? undefined : value;
}

function fileOf(entry: Source, repository: Repository): InputFile | undefined {
  return repository.open(repository.within(dirname(entry.file), pathOf(entry)));
}

export function withPatches(build: Build, entries: Source[], repository: Repository): Build {
  return entries.reduce((before, entry) => {
    try {
      const patches = patchesIn(entry, repository);
      return patches.reduce((current, patch) => withPatch(current, entry, patch, repository), before);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!(error instanceof TemplateError)) return joined([before, { faults: [error] }]);
      const mayTouch = (one: Resource): boolean => isSelected(one, entry.value?.target ?? {}) !== false;
      const resources = before.resources.map((one) => (mayTouch(one) ? withUnfollowed(one, entry) : one));
      return { ...before, resources, charts: before.charts.map((one) => withUnfollowed(one, entry)) };
    }
  }, build);
}

function patchesIn(entry: Source, repository: Repository): Source[] {
  if (pathOf(entry)) {
    const file = fileOf(entry, repository);
    if (!file) throw refusal(entry, `the patch ${show(pathOf(entry))} does not exist, so kustomize fails`);
    const { documents, failure } = file;
    if (failure) throw failure;
    return documents.map((document) => sourceOf(document));
  }
  const holder = entry.value?.patch ? partOf(entry, 'patch') : entry;
  // Flux's older fields hold a patch as data.
  if (typeof holder.value !== 'string') return [holder];
  const { file, line, path } = holder.locate([]);
  try {
    return [...parseDocuments(holder.value, file)].map((document) => sourceOf(document, path, line));
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof TemplateError) throw error;
    throw new InputError(file, line + (error.line ?? 0), error.reason);
  }
}

function withPatch(build: Build, entry: Source, patch: Source, repository: Repository): Build {
  const { target, options } = entry.value;
  const isJson = Array.isArray(patch.value);
  if (isJson ? !target : !(patch.value?.kind && patch.value.metadata?.name)) {
    const lack = isJson ? 'a JSON patch needs a target' : 'a merge patch needs a kind and a metadata.name';
    throw refusal(isJson ? entry : patch, `${lack}, so kustomize fails`);
  }
  const verdicts = build.resources.map((one) => (target ? isSelected(one, target) : isNamedBy(one, patch.value)));
  if (!target) demandOneMatch(build, patch, verdicts.filter(Boolean).length, repository);

  const isRenaming = options?.allowNameChange || options?.allowKindChange;
  const resources = build.resources.flatMap((one, index) => {
    if (verdicts[index] === false) return one;
    if (patch.file !== entry.file) repository.known(patch.file)!.isHandled = true;
    const isFollowed = verdicts[index] && !one.unfollowed && !(isRenaming && !isJson);
    return (
      (isFollowed && (isJson ? withOperations(one, patch, entry) : withMerged(one, patch))) ||
      withUnfollowed(one, entry)
    );
  });
  const mayTouchCharts = RENDERED_KINDS.some((kind) => matches((target ?? patch.value).kind, kind) !== false);
  const touched = (chart: RenderedChart): RenderedChart => (mayTouchCharts ? withUnfollowed(chart, entry) : chart);
  return { ...build, resources, charts: build.charts.map(touched) };
}

function withOperations(resource: Resource, patch: Source, entry: Source): Resource | undefined {
  // Kustomize remembers the old name for an entry of `patches`, but not for one of `patchesJson6902`.
  const isLate = LATE_PATCHES.includes(String(entry.locate([]).path.at(-2)));
  const start = isLate ? resource : { ...resource, formerIds: idsOf(resource) };
  return itemsOf(patch).reduce<Resource | undefined>((one, step) => one && withOperation(one, step), start);
}

/** A patch without a target has to name exactly one object. If some objects cannot be seen, no match is no error. */
function demandOneMatch(build: Build, patch: Source, count: number, repository: Repository): void {
  const { apiVersion, kind, metadata } = patch.value;
  const title = `${apiVersion ?? 'no apiVersion'}, ${kind} ${show(metadata.name)} in ${show(metadata.namespace ?? 'default')}`;
  if (count > 1) throw refusal(patch, `the patch names several objects (${title}), so kustomize fails`);
  if (count || build.unseen.length || build.charts.length || build.faults.length) return;
  if (build.resources.some(({ unfollowed }) => unfollowed)) return;
  const hasRunners = build.resources.some(({ file }) => repository.known(file)!.hints.mentionsRunners);
  if (!hasRunners && !isRunnerObject(patch.value)) return;

  const mayBeMeant = ({ value }: Source): boolean =>
    value.kind === kind && String(metadata.name).includes(value.metadata?.name);
  const isSkipped = (file: InputFile): boolean => !file.isRelevant && !file.isPartOfAnother;
  if (build.files.some((file) => isSkipped(file) && (file.objects.some(mayBeMeant) || file.failure))) return;
  throw refusal(patch, `the patch matches no object (${title}), so kustomize fails`);
}
