import { place } from '../../../src/cluster/change/manifests';
import { OFFLINE, planFromFolder } from '../../../src/cluster/change/offline';

export async function planOf(before: any[], after: any[]) {
  return planFromFolder(await place(OFFLINE, before), await place(OFFLINE, after));
}
