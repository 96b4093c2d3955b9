import { setTimeout as sleep } from 'node:timers/promises';
import { Chart } from 'cdk8s';
import { useStage } from './stage';
import { shellLine } from '../../../src/rules/shell';
import { paste, planAgainstCluster } from '../../cluster/support/run';

/** How long a pool has to stay as it is, for a change to have replaced nothing more. */
export const QUIET_MS = 4000;

interface Fleet {
  build(chart: Chart, pool: any, controller: any): void;
  /** By pool, what identifies its runners and its listener. It throws while they are not up. */
  observe(): Promise<Record<string, { runners: string[]; listener?: string }>>;
}

/** Makes changes one after another. Each is planned, applied, and then held against what the controller replaced. */
export function useChanges(stage: ReturnType<typeof useStage>, fleet: Fleet) {
  let [pool, controller] = [{}, {}];
  const synth = (own = {}, ofController = {}) => {
    [pool, controller] = [
      { ...pool, ...own },
      { ...controller, includeCrds: false, ...ofController },
    ];
    return stage.synth((chart) => fleet.build(chart, pool, controller));
  };
  const kubectlApply = (folder: string) => paste(stage.env(), [shellLine('kubectl', 'apply', '-f', folder)]);
  const observe = () => stage.until('the pools to be up', fleet.observe);

  return {
    synth,
    kubectlApply,
    install: async (own: object, ofController: object) => {
      [pool, controller] = [{}, {}];
      await stage.run('apply', synth(own, { ...ofController, includeCrds: true }));
      await observe();
    },
    /** `expected` has each pool's effect. */
    check: async (
      folder: string,
      expected: Record<string, string>,
      apply: (folder: string) => Promise<unknown> = kubectlApply,
    ) => {
      const before = await observe();
      const plan = await planAgainstCluster(stage.env(), folder);
      expect(Object.fromEntries(plan.pools.map(({ name, effect }) => [name, effect]))).toEqual(expected);
      expect(plan.unsafe).toEqual([]);
      await apply(folder);
      const isAsPlanned = async () => {
        const now = await fleet.observe();
        for (const { name, effect } of plan.pools) {
          const hasNewRunners = !before[name].runners.some((uid) => now[name].runners.includes(uid));
          const replaced = hasNewRunners
            ? 'runners'
            : before[name].listener !== now[name].listener
              ? 'listener'
              : 'nothing';
          expect(`${name}: ${replaced}`).toBe(`${name}: ${['none', 'update'].includes(effect) ? 'nothing' : effect}`);
        }
        return true;
      };
      await stage.until('the planned effect', isAsPlanned);
      await sleep(QUIET_MS);
      await stage.until('the effect to last', isAsPlanned);
      return plan;
    },
  };
}

/** The uids of a pool's running pods, of which it must have some. */
export async function runnersOf(stage: ReturnType<typeof useStage>, pool: string) {
  const pods = (await stage.pods('ci')).filter(({ metadata }) => metadata.name.startsWith(pool));
  expect(pods).not.toEqual([]);
  return pods.map(({ metadata }) => metadata.uid as string);
}
