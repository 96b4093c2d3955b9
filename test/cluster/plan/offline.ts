import { place } from '../../../src/cluster/change/manifests';
import { OFFLINE, planFromFolder } from '../../../src/cluster/change/plan/from-folder';

export async function planOf(before: any[], after: any[]) {
  return planFromFolder(await place(OFFLINE, before), await place(OFFLINE, after));
}
