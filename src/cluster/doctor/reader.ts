import { Survey } from './survey';
import { getOrAdd } from '../../fleet/collections';
import { Controller, runsPod } from '../../fleet/controllers';
import { POD } from '../../fleet/kinds';
import { KubeObject, secondsSince } from '../../fleet/objects';
import { isRefusal } from '../client/refusals';

export const RECENT_MINUTES = 30;
export const SECONDS_TO_ANSWER = 15;
export const LONG_LOG_LINES = 10_000;
/** Of logs and lists of events together. */
const MOST_READS = 24;

/** Reads recent logs and events: each once, and only so many in all. What cannot be read is left out. */
export class Reader {
  /** Whether a read was refused for want of a right. */
  public wasForbidden = false;
  private readonly reads = new Map<string, Promise<any>>();

  constructor(private readonly survey: Survey) {}

  public log(pod: KubeObject, container: string, lines: number): Promise<string | undefined> {
    const path = logPath(pod, container, lines);
    return this.once(path, () => this.get(path));
  }

  /** Of each of a controller's pods. Only the leader has anything to say. */
  public controllerLogs(controller: Controller): Promise<{ pod: KubeObject; log: string }[]> {
    const pods = this.survey.fleet.all(POD).filter((pod) => runsPod(controller, pod));
    return Promise.all(
      pods.map(async (pod) => ({ pod, log: (await this.log(pod, controller.container.name, LONG_LOG_LINES)) ?? '' })),
    );
  }

  /** The recent events of type Warning in a namespace, newest first. */
  public async warnings(namespace: string): Promise<KubeObject[]> {
    const path = `/api/v1/namespaces/${namespace}/events?fieldSelector=type%3DWarning&limit=2000`;
    const recent = async (): Promise<KubeObject[]> =>
      (JSON.parse(await this.get(path)).items as KubeObject[])
        .filter((event) => ageOf(event) < RECENT_MINUTES * 60)
        .sort((one, other) => ageOf(one) - ageOf(other));
    return (await this.once(path, recent)) ?? [];
  }

  public async once<T>(key: string, read: () => Promise<T>): Promise<T | undefined> {
    if (this.reads.size >= MOST_READS) return this.reads.get(key);
    return getOrAdd(this.reads, key, () =>
      read().catch((error) => void (this.wasForbidden ||= isRefusal(error, 'lacks-right', 'forbidden'))),
    );
  }

  public get(path: string): Promise<string> {
    return this.survey.kubectl.run(['get', '--raw', path], { timeout: SECONDS_TO_ANSWER, isStream: true });
  }
}

export function logPath({ metadata: { namespace, name } }: KubeObject, container: string, lines: number): string {
  const query = new URLSearchParams({ container, tailLines: String(lines), sinceSeconds: String(RECENT_MINUTES * 60) });
  return `/api/v1/namespaces/${namespace}/pods/${name}/log?${query}`;
}

function ageOf({ series, lastTimestamp, eventTime, metadata }: KubeObject): number {
  return secondsSince(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp);
}
