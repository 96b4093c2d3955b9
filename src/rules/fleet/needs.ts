import { groupBy, unique } from '../../fleet/collections';
import { valuesOf } from '../../fleet/credentials';
import { isExternalSecret } from '../../fleet/external-secrets';
import { Fleet } from '../../fleet/fleet';
import * as kinds from '../../fleet/kinds';
import { creationArguments, Need } from '../../fleet/needs';
import { conditionOf, identityOf, isA, KubeObject, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { APP_KEY, APP_KEYS, TOKEN_KEY } from '../../upstream';
import { VARIABLES } from '../../upstream/garo';
import { Finding, KubectlLine } from '../finding';
import { redact } from '../redact';

type Remedy = Pick<Finding, 'fix' | 'commands'>;

/** Each thing is reported once, however many pools need it. */
export function* checkNeeds(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const needs of byNeeded(fleet.needs)) {
    const [{ needed, neededBy }] = needs;
    const [found, maker] = [fleet.find(needed), fleet.makerOf(needed)];
    const isSecret = isA(needed, kinds.SECRET);
    if (found) {
      const { unmet, fault } = firstFault(needs, found) ?? {};
      if (!unmet) continue;
      yield {
        code: unmet[0].isCredential ? 'credentials' : isSecret ? 'secret-malformed' : 'reference-malformed',
        // Its maker may be about to write it anew.
        severity: maker ? 'warning' : 'error',
        objects: [found, ...usersOf(unmet)],
        subject: titleOf(needed),
        message: `It is of no use to ${titlesOf(usersOf(unmet))}: ${fault}.`,
        ...(maker
          ? { fix: `Correct ${titleOf(maker)}, which makes it, or its source.` }
          : repair(unmet[0], found, kubectl)),
      };
    } else if (!maker && fleet.lacks(needed)) {
      yield {
        code: isSecret ? 'secret-missing' : isExternalSecret(neededBy) ? 'store-missing' : 'missing-reference',
        severity: 'error',
        objects: [needed, ...usersOf(needs)],
        subject: titleOf(needed),
        message: `It does not exist, and is needed by ${titlesOf(usersOf(needs))}.`,
        ...creation(fleet, needs, kubectl),
      };
    }
  }
}

function byNeeded(needs: readonly Need[]): Iterable<Need[]> {
  return groupBy(needs, ({ needed }) => identityOf(needed)).values();
}

function usersOf(needs: readonly Need[]): KubeObject[] {
  return unique(needs.map(({ neededBy }) => neededBy));
}

/** The first fault of an object's content, and the needs that it fails. */
function firstFault(needs: Need[], found: KubeObject): { unmet: Need[]; fault: string } | undefined {
  const demanding = needs.filter(({ keys }) => keys.length);
  if (!demanding.length) return undefined;
  const values = valuesOf(found);
  // Parsing a key is slow enough to matter when hundreds of pools share it.
  const keyOf = ({ neededBy, keys, isCredential }: Need): string => `${neededBy.kind} ${keys} ${isCredential}`;
  const faults = [...groupBy(demanding, keyOf).values()].map((alike) => ({ alike, fault: alike[0].fault(values) }));
  const failed = faults.filter(({ fault }) => fault);
  return failed.length ? { unmet: failed.flatMap(({ alike }) => alike), fault: failed[0].fault! } : undefined;
}

/** A garo pool reads only a token, even from a key that has ARC's name. */
function takesApp({ keys, neededBy }: Need): boolean {
  return keys.includes(TOKEN_KEY) && !isA(neededBy, kinds.GARO_POOL);
}

function creation(fleet: Fleet, needs: Need[], kubectl: KubectlLine): Remedy {
  const [{ needed, neededBy }] = needs;
  if (isExternalSecret(neededBy)) return { fix: 'Create it, or correct store and storeKind.' };
  if (!isA(needed, kinds.SECRET, kinds.CONFIG_MAP, kinds.SERVICE_ACCOUNT)) {
    return { fix: 'Correct the name, or create it.' };
  }
  const keys = unique(needs.flatMap((need) => need.keys));
  const namespace = reference(kinds.NAMESPACE, needed.metadata.namespace!);
  const isStored = fleet.find(namespace)?.metadata.uid || !fleet.sees(namespace, undefined, namespace.metadata.name);
  return {
    fix: `Correct the name, or create it in that namespace${keys.length ? sourceOf(needs) : '.'}`,
    commands: [
      ...(isStored ? [] : [kubectl('create', ...target(namespace))]),
      kubectl(...creationArguments({ ...needs[0], keys })),
    ],
  };
}

function sourceOf(needs: Need[]): string {
  const files = ', with each value in a file named after its key';
  if (needs.some(({ neededBy, isCredential }) => isCredential && isA(neededBy, kinds.GARO_POOL))) {
    return `${files}. With a GitHub App on the operator, a garo pool needs no token Secret: leave out its auth.`;
  }
  const app = ` (for a GitHub App, use ${APP_KEY.appId}, ${APP_KEY.installationId} and ${APP_KEY.privateKey} instead)`;
  return `${files}${needs.some(takesApp) ? app : ''}.`;
}

function repair(need: Need, found: KubeObject, kubectl: KubectlLine): Remedy {
  if (!found.metadata.uid) return { fix: 'Give it the right values in your source.' };
  // A token and an App exclude each other, so repairing one means dropping the other.
  const stored = Object.keys(valuesOf(found));
  const isArc = takesApp(need);
  const usesApp = isArc && !stored.includes(TOKEN_KEY) && stored.some((key) => APP_KEYS.includes(key));
  const keys = usesApp ? APP_KEYS : need.keys;
  const dropped = isArc && !usesApp ? stored.filter((key) => APP_KEYS.includes(key)) : [];
  const patch = ['patch', ...target(found), '--type=merge'];
  const create = kubectl(...creationArguments({ ...need, keys }), '--dry-run=client', '-o', 'json');
  const removal = JSON.stringify({ data: Object.fromEntries(dropped.map((key) => [key, null])) });
  return {
    fix: `Store the right values, each from a file named after its key. Other keys are kept${dropped.length ? ", except the App's" : ''}.`,
    commands: [
      `${create} | ${kubectl(...patch, '--patch-file=/dev/stdin')}`,
      ...(dropped.length ? [kubectl(...patch, '-p', removal)] : []),
    ],
  };
}

/** An issuer without the condition is new, and cert-manager has yet to look at it. */
export function* checkIssuers(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const needs of byNeeded(fleet.needs.filter(({ neededBy }) => isA(neededBy, kinds.CERTIFICATE)))) {
    const issuer = fleet.find(needs[0].needed);
    const ready = issuer && conditionOf(issuer, 'Ready');
    if (!ready || ready.status === 'True') continue;
    const reason = redact([ready.reason, ready.message].filter(Boolean).join(': '));
    yield {
      code: 'issuer-not-ready',
      severity: 'error',
      objects: [issuer, ...usersOf(needs)],
      subject: titleOf(issuer),
      message: `It is not ready${reason && ` (${reason})`}, so ${titlesOf(usersOf(needs))} is not issued.`,
      fix: 'Mend the issuer, or name another.',
      commands: [kubectl('describe', ...target(issuer))],
    };
  }
}

/** A garo pool without a token relies on the operator's GitHub App. */
export function* checkGaroCredentials(fleet: Fleet): Generator<Finding> {
  for (const pool of fleet.all(kinds.GARO_POOL).filter(({ spec }) => !spec?.tokenRef?.name)) {
    const [operator] = fleet.watchersOf(pool);
    const { env = [], envFrom = [] } = operator?.container ?? {};
    if (!operator || envFrom.length || env.some(({ name }) => name === VARIABLES.privateKey)) continue;
    yield {
      code: 'credentials',
      severity: 'error',
      objects: [pool],
      subject: titleOf(pool),
      message: `It has no tokenRef, and ${titleOf(operator.deployment)} has no GitHub App.`,
      fix: 'Give the pool a token, or the operator an App.',
    };
  }
}
