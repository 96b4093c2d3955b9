import { checkDuration } from './duration';
import { checkText, LABEL_VALUE } from './formats';
import { checkFieldsKnownIn } from './newer-fields';
import { elementAt, Report, show, within } from './problem';
import { checkRunnerLimits } from './scale-set-rules';
import { GithubActionRunnerSpec } from '../apis/garo';
import * as k8s from '../k8s';
import { GARO_NAME_LIMIT, KUBERNETES_MINOR, registrationSecretOf } from '../upstream/garo';

export interface GaroPool {
  readonly metadata: { readonly name: string; readonly namespace?: string };
  readonly spec: GithubActionRunnerSpec;
}

/** What the operator would refuse, drop or stall on in a GithubActionRunner that has passed `checkValue`. */
export function checkGaroPool(pool: GaroPool, outer: Report): void {
  const { metadata, spec } = pool;
  if (metadata.name.length > GARO_NAME_LIMIT) {
    const message = `(${show(metadata.name)}) would be cut short in its runners' names`;
    const fix = `use at most ${GARO_NAME_LIMIT} characters`;
    outer(['metadata', 'name'], 'too-long', message, fix, 'the operator would never find them');
  } else {
    checkText(metadata.name, LABEL_VALUE, ['metadata', 'name'], outer);
  }

  const report = within(outer, 'spec');
  checkRunnerLimits(spec, report);
  if (spec.repository?.includes('/')) {
    const message = `(${show(spec.repository)}) includes an owner`;
    report(['repository'], 'invalid', message, 'give the bare name of the repository');
  }
  checkDuration(spec.minTtl, ['minTtl'], report);
  checkDuration(spec.reconciliationPeriod, ['reconciliationPeriod'], report, { positive: true });
  checkFieldsKnownIn(KUBERNETES_MINOR, spec.podTemplateSpec, 'k8s.PodTemplateSpec', within(report, 'podTemplateSpec'));
  checkRegistration(pool, within(report, 'podTemplateSpec', 'spec'));
}

/** The operator injects nothing, so a pod that does not fetch its own token and scope never registers. */
function checkRegistration({ metadata, spec }: GaroPool, report: Report): void {
  const secret = registrationSecretOf(metadata.name);
  const { containers = [], volumes, hostname } = spec.podTemplateSpec.spec ?? {};
  const readsToken = ({ env, envFrom }: k8s.Container): boolean =>
    !!envFrom?.some((source) => source.secretRef?.name === secret) ||
    !!env?.some((variable) => variable.valueFrom?.secretKeyRef?.name === secret);

  if (!containers.some(readsToken) && !volumes?.some((volume) => volume.secret?.secretName === secret)) {
    const fix = `add envFrom: [{secretRef: {name: ${secret}}}] to the runner`;
    report(['containers'], 'no-registration', `never read the Secret ${show(secret)}`, fix, 'no runner can register');
  }
  if (hostname) {
    const message = `(${show(hostname)}) keeps the operator from pairing runners with their pods`;
    report(['hostname'], 'garo-hostname', message, 'remove it');
  }

  const runner = containers.find(readsToken) ?? containers.find(({ name }) => name === 'runner') ?? containers[0];
  const { env = [], envFrom = [] } = runner ?? {};
  const path = ['containers', elementAt(runner, Math.max(containers.indexOf(runner), 0)), 'env'];
  const mayComeFromElsewhere = envFrom.some((source) => source.secretRef?.name !== secret);
  for (const [name, wanted = ''] of Object.entries({ GH_ORG: spec.organization, GH_REPO: spec.repository })) {
    const index = env.map((variable) => variable.name).lastIndexOf(name);
    const fix = wanted ? `set it to ${show(wanted)}` : 'remove it';
    if (index < 0) {
      if (wanted && !mayComeFromElsewhere) {
        report(path, 'no-registration', `lacks ${name}, which says where to register`, fix);
      }
    } else if (!env[index].valueFrom && (env[index].value ?? '').toLowerCase() !== wanted.toLowerCase()) {
      const message = "names another scope than the pool's registration token is for";
      report([...path, { name, index }], 'garo-scope', message, fix);
    }
  }
}

/** The operator counts as a pool's own every runner whose name starts with the pool's, and stalls when counts differ. */
export function checkGaroOverlap(pool: GaroPool, other: GaroPool, report: Report): void {
  const [name, otherName] = [pool.metadata.name, other.metadata.name];
  const claims = (a: string, b: string): boolean => `${b}-pod-`.startsWith(a);
  const { organization } = pool.spec;
  if (organization.toLowerCase() !== other.spec.organization.toLowerCase()) return;
  if (!claims(name, otherName) && !claims(otherName, name)) return;
  const message = `(${show(name)}) and the pool ${show(otherName)} start alike in ${show(organization)}`;
  const fix = 'rename one so that neither name is a prefix of the other';
  const consequence = "one would count the other's runners and stop scaling";
  report(['metadata', 'name'], 'garo-name-overlap', message, fix, consequence);
}

/** Finds the pools whose names one's may overlap, without comparing every pair. */
export class PrefixIndex {
  private readonly byName = new Map<string, GaroPool>();
  /** By each way in which the names of their runners start. */
  private readonly byStart = new Map<string, GaroPool>();

  /** Adds a pool, and gives earlier ones to pass to `checkGaroOverlap` with it. */
  public add(pool: GaroPool): GaroPool[] {
    const keyOf = (text: string): string => `${pool.spec.organization.toLowerCase()}/${text}`;
    const stem = `${pool.metadata.name}-pod-`;
    const [name, starts] = [keyOf(pool.metadata.name), [...stem].map((_, end) => keyOf(stem.slice(0, end + 1)))];
    const candidates = new Set([this.byStart.get(name), ...starts.map((start) => this.byName.get(start))]);
    this.byName.set(name, pool);
    starts.forEach((start) => this.byStart.set(start, pool));
    return [...candidates].filter((other) => other !== undefined);
  }
}
