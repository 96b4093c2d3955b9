import { dirname } from 'node:path';
import { sharedDepth } from '../sources/files/lookup';

/** The files may be of several clusters. Those of one lie closest to each other in the tree of folders. */
export function nearestTo<T extends { readonly file: string }>(file: string, candidates: T[]): T[] {
  const depths = candidates.map((candidate) => sharedDepth(dirname(file), dirname(candidate.file)));
  const deepest = depths.reduce((most, depth) => Math.max(most, depth), 0);
  return candidates.filter((_, index) => depths[index] === deepest);
}
