import { randomUUID } from 'node:crypto';
import { longPoll } from './protocol';
import { Account } from './registration';
import { Answer, Call } from '../../../cluster/support/github';
import type { ActionsService } from '../actions-service';

/** Where runners wait for jobs. */
export class Broker {
  constructor(private readonly github: ActionsService) {}

  public async answer(call: Call): Promise<Answer> {
    const account = this.github.registration.accounts.find(({ accessToken }) => accessToken === call.bearer);
    if (!account) return [401, {}, { 'www-authenticate': 'Bearer' }];
    if (call.path === '/broker/session') {
      account.runner.status = call.method === 'DELETE' ? 'offline' : 'online';
      return [200, { ...call.body, sessionId: randomUUID() }];
    }
    account.listeningAt ??= Date.now();
    return longPoll(call, 30, () => this.offerTo(account));
  }

  /** A job is on offer until a runner acquires it, since a runner may hang up just as the offer is sent. */
  private offerTo({ runner, labels }: Account): Answer | undefined {
    const { jobs, runners, url } = this.github;
    if (runner.busy || !runners.includes(runner)) return undefined;
    const job = jobs.find((one) => one.isQueued && [runner.name, ...labels].includes(one.runsOn));
    if (!job) return undefined;
    const body = JSON.stringify({ runner_request_id: job.id, run_service_url: `${url}/run/` });
    return [200, { messageId: this.github.nextId(), messageType: 'RunnerJobRequest', body }];
  }
}
