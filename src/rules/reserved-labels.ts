import { Report, show } from './problem';
import { ResourceMeta } from '../apis/resource';
import { isControllerKey, VERSION_LABEL } from '../upstream/scale-set';

/** Refuses the labels and annotations that the controller reads or writes. */
export function checkNotReserved(meta: ResourceMeta | undefined, version: string, report: Report): void {
  for (const kind of ['labels', 'annotations'] as const) {
    for (const key of Object.keys(meta?.[kind] ?? {})) {
      if (isControllerKey(key)) report([kind, key], 'reserved-label', 'belongs to the controller', 'remove it');
    }
  }
  checkVersionLabel(meta?.labels?.[VERSION_LABEL] ?? version, version, 'remove it, or use another key', report);
}

export function checkVersionLabel(label: string | undefined, version: string, fix: string, report: Report): void {
  if (label === version) return;
  const message = `(${show(label)}) must be the controller's version, ${version}, or it ignores or deletes the pool`;
  report(['labels', VERSION_LABEL], 'version-mismatch', message, fix);
}
