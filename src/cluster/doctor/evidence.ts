import { setTimeout as sleep } from 'node:timers/promises';
import { logPath, Reader, SECONDS_TO_ANSWER } from './reader';
import { Survey } from './survey';
import { getOrAdd, unique } from '../../fleet/collections';
import { Controller } from '../../fleet/controllers';
import { LISTENER, POD } from '../../fleet/kinds';
import { isA, KubeObject, qualifiedName, reference, titleOf } from '../../fleet/objects';
import { Code } from '../../rules/codes';
import { Finding } from '../../rules/finding';
import { LoggedFailure, loggedFailure, runnerOf } from '../../upstream';
import { LISTENER_CONTAINER } from '../../upstream/scale-set';
import { isRefusal } from '../client/refusals';

const POD_LINES = 50;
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
  /** Gives a more exact finding, if the evidence shows one. */
  readonly refine?: (evidence: readonly string[]) => Finding | undefined;
}

/** Quotes, for each finding, the last event and log line about its `evidenceFrom`. What cannot be read is left out. */
export function withEvidence(survey: Survey, findings: Symptom[]): Promise<Finding[]> {
  const reader = new EvidenceReader(survey);
  return Promise.all(
    findings.map(async ({ evidenceFrom = [], refine, ...finding }) => {
      const evidence = await reader.about(evidenceFrom, FOLLOWED.includes(finding.code));
      return evidence.length ? { ...(refine?.(evidence) ?? finding), evidence } : finding;
    }),
  );
}

class EvidenceReader {
  private readonly failures = new Map<KubeObject, LoggedFailure[]>();
  private readonly reader: Reader;

  constructor(private readonly survey: Survey) {
    this.reader = new Reader(survey);
  }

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
    const log = await this.reader.log(pod, name, POD_LINES);
    const lines = newestFirst(log ?? '').filter((one) => one && !STACK_FRAME.test(one));
    const line = lines.find(soundsBad) ?? (failed && lines[0]);
    return line && `${titleOf(pod)}: ${this.survey.quote(loggedFailure(line)?.text ?? line)}`;
  }

  /** A listener's pod is deleted as it exits, so only a log that is followed to its end has the reason. */
  private async finalLogLine({ metadata: { name, namespace } }: KubeObject): Promise<string | undefined> {
    const pod = reference(POD, name, namespace);
    const path = `${logPath(pod, LISTENER_CONTAINER, POD_LINES)}&follow=true`;
    const line = await this.reader.once(path, async () => {
      for (const deadline = Date.now() + SECONDS_TO_ANSWER * 1000; Date.now() < deadline; await sleep(500)) {
        const log = await this.reader.get(path).catch((error) => {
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
    for (const { pod, log } of await this.reader.controllerLogs(controller)) {
      const failures = getOrAdd(this.failures, pod, () =>
        newestFirst(log).flatMap((line) => loggedFailure(line) ?? []),
      );
      const last = failures.find(
        (failure) => failure.objects.some((name) => names.has(name)) && !CONFLICT.test(failure.text),
      );
      if (last) return `${titleOf(pod)}: ${this.survey.quote(last.text)}`;
    }
    return undefined;
  }

  /** By name, since a pod has the name of its runner or listener, and its events outlive it. */
  private async event(objects: readonly KubeObject[]): Promise<string | undefined> {
    const names = new Set(objects.map(({ metadata }) => metadata.name));
    const events = await this.reader.warnings(objects[0].metadata.namespace!);
    const last = events.find(({ involvedObject }) => names.has(involvedObject.name));
    return (
      last && `Event of ${last.involvedObject.kind} ${last.involvedObject.name}: ${this.survey.quote(last.message)}`
    );
  }
}

function soundsBad(line: string): boolean {
  return SOUNDS_BAD.test(line) && !ROUTINE.test(line);
}

function newestFirst(log: string): string[] {
  return log.split(/\r?\n/).reverse();
}
