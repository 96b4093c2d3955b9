import { setTimeout as sleep } from 'node:timers/promises';
import { Survey } from './survey';
import { getOrAdd, groupBy, unique } from '../../fleet/collections';
import { Controller, runsPod } from '../../fleet/controllers';
import { LISTENER, POD } from '../../fleet/kinds';
import { isA, KubeObject, qualifiedName, reference, secondsSince, titleOf } from '../../fleet/objects';
import { Code } from '../../rules/codes';
import { Finding } from '../../rules/finding';
import { loggedFailure, runnerOf } from '../../upstream';
import { LISTENER_CONTAINER } from '../../upstream/scale-set';
import { Cluster } from '../client/cluster';
import { isRefusal } from '../client/refusals';

const RECENT_SECONDS = 30 * 60;
const CONTROLLER_LINES = 5000;
const POD_LINES = 50;
/** Of logs and lists of events together. */
const MOST_READS = 24;
const SECONDS_TO_ANSWER = 15;
const STACK_FRAME = /^\s|^[\w./-]+\.[\w(*].*\)$/;
const SOUNDS_BAD = /error|fail|fatal|panic|denied|cannot|not found/i;
const ROUTINE = /\b(INFO|DEBUG)\b/;
/** A write that lost a race, and is simply made again. */
const CONFLICT = /the object has been modified/;
const FOLLOWED: Code[] = ['listener-dangling', 'pod-failing'];

/** A finding whose evidence is still to be read. */
export interface Symptom extends Finding {
  /** The objects of one namespace whose logs and events may give the reason. */
  readonly evidenceFrom?: readonly KubeObject[];
}

/** Quotes, for each finding, the last event and log line about its `evidenceFrom`. What cannot be read is left out. */
export function withEvidence(cluster: Cluster, survey: Survey, findings: Symptom[]): Promise<Finding[]> {
  const reader = new EvidenceReader(cluster, survey);
  return Promise.all(
    findings.map(async ({ evidenceFrom = [], ...finding }) => {
      const evidence = await reader.about(evidenceFrom, FOLLOWED.includes(finding.code));
      return evidence.length ? { ...finding, evidence } : finding;
    }),
  );
}

class EvidenceReader {
  private readonly reads = new Map<string, Promise<any>>();

  constructor(
    private readonly cluster: Cluster,
    private readonly survey: Survey,
  ) {}

  public async about(objects: readonly KubeObject[], mayFollow: boolean): Promise<string[]> {
    if (!objects.length) return [];
    const pod = objects.find((object) => isA(object, POD));
    const listener = [objects[0], ...this.survey.ownersOf(objects[0])].find((object) => isA(object, LISTENER));
    const pool = this.survey.poolOf(objects[0]);
    const quotes = await Promise.all([
      listener && mayFollow ? this.finalLogLine(listener) : pod && this.ownLog(pod),
      ...(pool ? this.survey.fleet.watchersOf(pool) : []).map((controller) => this.controllerLog(controller, objects)),
      this.event(objects),
    ]);
    return unique(quotes.flatMap((quote) => quote ?? []));
  }

  private async ownLog(pod: KubeObject): Promise<string | undefined> {
    const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
    const failed = [...initContainerStatuses, ...containerStatuses].find(
      ({ state, lastState }) => (state?.terminated ?? lastState?.terminated)?.exitCode,
    );
    const { name } = failed ?? runnerOf(pod.spec);
    const lines = await this.read(logPath(pod, name, POD_LINES), (text) =>
      newestFirst(text).filter((line) => line && !STACK_FRAME.test(line)),
    );
    const line = lines?.find(soundsBad) ?? (failed && lines?.[0]);
    return line && `${titleOf(pod)}: ${this.survey.quote(loggedFailure(line)?.text ?? line)}`;
  }

  /** A listener's pod is deleted as it exits, so only a log that is followed to its end has the reason. */
  private async finalLogLine({ metadata: { name, namespace } }: KubeObject): Promise<string | undefined> {
    const pod = reference(POD, name, namespace);
    const path = `${logPath(pod, LISTENER_CONTAINER, POD_LINES)}&follow=true`;
    const line = await this.once(path, async () => {
      for (const deadline = Date.now() + SECONDS_TO_ANSWER * 1000; Date.now() < deadline; await sleep(500)) {
        const log = await this.get(path).catch((error) => {
          // The next pod has not started yet.
          if (isRefusal(error, 'not-found', 'not-discovered', 'bad-request')) return '';
          throw error;
        });
        const last = newestFirst(log).find(soundsBad);
        if (last) return last;
      }
      return undefined;
    });
    return line && `${titleOf(pod)}: ${this.survey.quote(line)}`;
  }

  private async controllerLog(controller: Controller, objects: readonly KubeObject[]): Promise<string | undefined> {
    const names = new Set(objects.map(qualifiedName));
    // Only the leader has anything to say.
    for (const pod of this.survey.fleet.all(POD).filter((candidate) => runsPod(controller, candidate))) {
      const failures = await this.read(logPath(pod, controller.container.name, CONTROLLER_LINES), (text) =>
        newestFirst(text).flatMap((line) => loggedFailure(line) ?? []),
      );
      const last = failures?.find(
        (failure) => failure.objects.some((name) => names.has(name)) && !CONFLICT.test(failure.text),
      );
      if (last) return `${titleOf(pod)}: ${this.survey.quote(last.text)}`;
    }
    return undefined;
  }

  /** By name, since a pod has the name of its runner or listener, and its events outlive it. */
  private async event(objects: readonly KubeObject[]): Promise<string | undefined> {
    const path = `/api/v1/namespaces/${objects[0].metadata.namespace}/events?fieldSelector=type%3DWarning&limit=2000`;
    const events = await this.read(path, (text) => {
      const recent = (JSON.parse(text).items as KubeObject[]).filter((event) => ageOf(event) < RECENT_SECONDS);
      return groupBy(recent, ({ involvedObject }) => involvedObject.name);
    });
    const [last] = objects
      .flatMap(({ metadata }) => events?.get(metadata.name) ?? [])
      .sort((one, other) => ageOf(one) - ageOf(other));
    return (
      last && `Event of ${last.involvedObject.kind} ${last.involvedObject.name}: ${this.survey.quote(last.message)}`
    );
  }

  private read<T>(path: string, parse: (text: string) => T): Promise<T | undefined> {
    return this.once(path, () => this.get(path).then(parse));
  }

  private async once<T>(path: string, read: () => Promise<T>): Promise<T | undefined> {
    if (this.reads.size >= MOST_READS) return this.reads.get(path);
    return getOrAdd(this.reads, path, () => read().catch(() => undefined));
  }

  private get(path: string): Promise<string> {
    return this.cluster.kubectl.run(['get', '--raw', path], { timeout: SECONDS_TO_ANSWER, isStream: true });
  }
}

function soundsBad(line: string): boolean {
  return SOUNDS_BAD.test(line) && !ROUTINE.test(line);
}

function newestFirst(log: string): string[] {
  return log.split(/\r?\n/).reverse();
}

function logPath({ metadata: { namespace, name } }: KubeObject, container: string, lines: number): string {
  const query = new URLSearchParams({ container, tailLines: String(lines), sinceSeconds: String(RECENT_SECONDS) });
  return `/api/v1/namespaces/${namespace}/pods/${name}/log?${query}`;
}

function ageOf({ series, lastTimestamp, eventTime, metadata }: KubeObject): number {
  return secondsSince(series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp);
}
