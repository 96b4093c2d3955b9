import { GARO_NAME_LIMIT } from '../../upstream/garo';
import { nameFromId } from '../common/names';

export function poolNameFromId(id: string): string {
  return nameFromId(id, GARO_NAME_LIMIT - '-pod-'.length);
}
