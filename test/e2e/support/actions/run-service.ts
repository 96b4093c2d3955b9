import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Action, Job } from './job';
import { jobMessage } from './job-message';
import { JobNews } from './scale-sets';
import { Answer, Call } from '../../../cluster/support/github';
import type { ActionsService } from '../actions-service';

/** What a runner calls for a job: to take it, fetch its actions, upload its logs and report its result. */
export class RunService {
  constructor(
    private readonly github: ActionsService,
    private readonly tell: (job: Job, news: JobNews) => void,
  ) {}

  public answer(call: Call): Answer {
    const { path, body, bearer } = call;
    const verb = basename(path);
    if (path.startsWith('/files/')) return this.file(call);
    if (verb === 'acquirejob') return this.acquire(call);
    if (verb === 'renewjob') return [200, { lockedUntil: new Date(Date.now() + 600_000) }];

    const job = this.github.jobs.find(({ id, accessToken }) => accessToken === bearer || id === body?.jobId);
    if (!job) return [404, {}];
    const files = `${this.github.url}/files/${job.id}`;
    if (verb === 'actions') return [200, { actions: Object.fromEntries(body.actions.map(resolvedIn(files))) }];
    if (verb.endsWith('LogsSignedBlobURL')) {
      // The runner appends parameters with "&".
      const logs_url = `${files}/${body.step_backend_id ?? job.id}?signed`;
      return [200, { logs_url, blob_storage_type: 'BLOB_STORAGE_TYPE_AZURE' }];
    }
    if (verb === 'completejob') this.complete(job, body.conclusion);
    return [200, { ok: true }];
  }

  /** Only a job's first result counts. */
  public complete(job: Job, result: string) {
    if (job.result) return;
    job.result = result;
    const account = this.github.registration.accounts.find(({ runner }) => runner === job.runner);
    if (account) account.runner.busy = false;
    if (account?.isEphemeral) this.github.remove(account.runner.id);
    this.tell(job, 'JobCompleted');
  }

  private acquire({ body, bearer }: Call): Answer {
    const job = this.github.jobs.find(({ id }) => id === body.jobMessageId);
    const account = this.github.registration.accounts.find(({ accessToken }) => accessToken === bearer);
    if (!account) return [401, {}, { 'www-authenticate': 'Bearer' }];
    if (!job?.isQueued) return [409, { source: 'actions-run-service', statusCode: 409 }];
    job.runner = Object.assign(account.runner, { busy: true });
    this.tell(job, 'JobStarted');
    return [200, jobMessage(job, this.github.url)];
  }

  /** Takes a piece of a log, or gives the archive of a step's action. */
  private file({ method, path, body }: Call): Answer {
    const [, , jobId, id] = path.split('/');
    const job = this.github.jobs.find((candidate) => candidate.id === jobId);
    if (!job) return [404, {}];
    if (method === 'PUT') {
      job.uploads.set(id, (job.uploads.get(id) ?? '') + (body ?? ''));
      return [201];
    }
    const { step } = job.steps.find((candidate) => candidate.id === id)!;
    return [200, archiveOf((step as { action: Action }).action)];
  }
}

function resolvedIn(files: string) {
  return ({ action: name, version }: { action: string; version: string }) => {
    const tar_url = `${files}/${basename(name)}`;
    return [`${name}@${version}`, { name, version, resolved_name: name, resolved_sha: 'b'.repeat(40), tar_url }];
  };
}

function archiveOf(action: Action) {
  const folder = mkdtempSync(join(tmpdir(), 'action-'));
  for (const [name, content] of Object.entries(action)) writeFileSync(join(folder, name), content);
  const archive = execFileSync('tar', ['--create', '--gzip', '--mode=755', '-C', dirname(folder), basename(folder)]);
  rmSync(folder, { recursive: true });
  return archive;
}
