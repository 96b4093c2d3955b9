import { Wording } from '../../rules/finding';
import { show } from '../../rules/problem';
import { editDistance, suggest } from '../../rules/suggest';
import { markerIn } from '../../sources/markers';
import { Job } from '../../sources/workflows/jobs';
import { osOf } from '../../upstream';
import { Pool } from '../pools';

/** A pool as GitHub sees it. Labels and groups are in lower case, since GitHub ignores their case. */
export interface Target {
  readonly pool: Pool;
  readonly labels: Set<string>;
  readonly group: string;
}

const STANDARD_HOSTED = /^(ubuntu|windows|macos|xcode)-(latest|slim|\d+(\.\d+)?)(-vs\d+)?(-(arm|intel|x?large|xl))?$/;
/** Larger runners get any name, most often one that starts like a standard one. */
const LIKE_HOSTED = /^(ubuntu|windows|macos)-(latest|\d)/;

const ARCHITECTURES: Record<string, string[]> = { amd64: ['x64'], arm64: ['arm64'], arm: ['arm'] };
const ANY_ARCHITECTURE = Object.values(ARCHITECTURES).flat();
/** What every runner but a scale set's gives itself, and so says little about which pool is meant. */
const DEFAULT_LABELS = ['self-hosted', 'linux', 'windows', 'macos', ...ANY_ARCHITECTURE];

/** The parts in which the names of sibling pools differ on purpose. */
const VARIANT = /(arm|amd|aarch|x86[-_]|x)(?=64)|[cgt]pu|\d+|(?<=[-_])x*[sml]$/g;
const MOST_SLIPS = 2;
/** Shorter names are near each other by chance. */
const SHORTEST_SLIPPED = 5;

const WAITS = 'the job waits for a runner until it times out';

export function targetOf(pool: Pool): Target {
  const listed = namesOf(pool).map((label) => label.toLowerCase());
  const { spec } = pool.template;
  const system = osOf(spec) ?? (listed.includes('windows') ? 'windows' : 'linux');
  // A pod that is not pinned may land on any node, unless its labels tell better.
  const unpinned = listed.some((label) => ANY_ARCHITECTURE.includes(label)) ? [] : ANY_ARCHITECTURE;
  const architectures = ARCHITECTURES[spec?.nodeSelector?.['kubernetes.io/arch'] ?? ''] ?? unpinned;
  const own = pool.family === 'scale-set' ? [] : ['self-hosted', system].concat(architectures);
  return { pool, labels: new Set([...listed, ...own]), group: (pool.group || 'default').toLowerCase() };
}

/** Whether the names that the files do not show could be the ones that a job lacks. */
export function mayServe({ pool, labels, group }: Target, job: Job): boolean {
  const unknown = namesOf(pool).filter(markerIn).length + Number(pool.family === 'scale-set' && !pool.runsOn?.value);
  const isInGroup = !job.group || job.group.toLowerCase() === group || !!markerIn(pool.group);
  return isInGroup && job.labels.filter((label) => !labels.has(label.toLowerCase())).length <= unknown;
}

export function serves({ labels, group }: Target, job: Job): boolean {
  return (!job.group || job.group.toLowerCase() === group) && job.labels.every((one) => labels.has(one.toLowerCase()));
}

/** Why no pool serves a job. Nothing if GitHub's own runners do. */
export function explainUnserved(job: Job, targets: Target[]): Wording | undefined {
  const asked = job.labels.map((label) => label.toLowerCase());
  const known = [...new Set(targets.flatMap(({ pool }) => namesOf(pool)))];
  const groups = [...new Set(targets.map(({ pool }) => pool.group || 'Default'))];
  const spellings = [...known, ...new Set(targets.flatMap(({ labels }) => [...labels]))];
  const meant = job.labels.map((label) => meantBy(label, spellings));
  const isHosted = (label: string, index: number): boolean =>
    STANDARD_HOSTED.test(label) || (LIKE_HOSTED.test(label) && !meant[index]);
  if (asked.length && asked.every(isHosted)) return undefined;

  const message = `(${describe(job)}) is served by no pool in these files`;
  const meantGroup = job.group && meantBy(job.group, groups);
  const scaleSets = targets.map(({ pool }) => pool.runsOn?.value?.toLowerCase());
  const telling = asked.filter((label) => !DEFAULT_LABELS.includes(label) || scaleSets.includes(label));
  const stranger = job.labels.find((_, index) => telling.includes(asked[index]) && !meant[index]);
  const corrected = job.labels.map((label, index) => (telling.includes(asked[index]) && meant[index]) || label);

  if (stranger || (job.group ? !meantGroup : !telling.length)) {
    const nearest =
      job.group && !stranger ? nearestOf(job.group, groups) : nearestOf(stranger ?? job.labels.join(), known);
    const fix = `${nearest ? `use the nearest name, ${show(nearest)}` : 'add a pool for it'}, or ignore this rule`;
    return { code: 'runs-on-unknown', message, consequence: `unless a runner elsewhere does, ${WAITS}`, fix };
  }
  const repaired = { ...job, labels: corrected, group: meantGroup };
  const fix = targets.some((target) => serves(target, repaired))
    ? `did you mean ${describe(repaired)}?`
    : describeNearest(repaired, targets);
  return { code: 'runs-on-mismatch', message, consequence: WAITS, fix };
}

function namesOf({ runsOn, labels }: Pool): string[] {
  return runsOn?.value ? [runsOn.value, ...labels] : labels;
}

function describe({ labels, group }: Job): string {
  return [...labels.map(show), ...(group ? [`group ${show(group)}`] : [])].join(', ');
}

/** The known name that this one is, or is a slip for. Another size or architecture is no slip. */
function meantBy(name: string, known: string[]): string | undefined {
  const typed = name.toLowerCase();
  const exact = known.find((one) => one.toLowerCase() === typed);
  const likely = exact ?? suggest(name, known);
  if (exact || !likely) return exact;
  const [a, b] = [typed, likely.toLowerCase()];
  const isSwapped = [...a].sort().join() === [...b].sort().join();
  const isSibling = !isSwapped && a.replace(VARIANT, '*') === b.replace(VARIANT, '*');
  const isClose = isSwapped || (b.length >= SHORTEST_SLIPPED && editDistance(a, b) <= MOST_SLIPS);
  return isClose && !isSibling ? likely : undefined;
}

/** Two names are near if one contains the other, or if they differ in at most two fifths of their letters. */
function nearestOf(name: string, known: string[]): string | undefined {
  const typed = name.slice(0, 100).toLowerCase();
  const distances = known.map((one) => {
    const other = one.toLowerCase();
    const distance = editDistance(typed, other);
    const isPart =
      Math.min(typed.length, other.length) >= SHORTEST_SLIPPED && (typed.includes(other) || other.includes(typed));
    return isPart || distance <= 0.4 * Math.max(typed.length, other.length) ? distance : Infinity;
  });
  const least = Math.min(...distances);
  return least < Infinity ? known[distances.indexOf(least)] : undefined;
}

/** For labels that all exist, but on no one pool. */
function describeNearest(job: Job, targets: Target[]): string {
  const lacking = ({ labels }: Target): string[] => job.labels.filter((label) => !labels.has(label.toLowerCase()));
  const cost = (target: Target): number =>
    lacking(target).reduce((sum, label) => sum + (DEFAULT_LABELS.includes(label.toLowerCase()) ? 1 : 10), 0);
  const nearest = targets.reduce((best, target) => (cost(target) < cost(best) ? target : best));
  const { pool } = nearest;
  const title = `the nearest pool, ${show(pool.runsOn?.value ?? pool.name)},`;
  const missing = lacking(nearest);
  if (!missing.length) return `${title} is in the group ${show(pool.group || 'Default')}; name that, or none`;
  const remedy =
    pool.family === 'scale-set'
      ? 'since a scale set has only its name and the labels that it lists'
      : 'or add it to the pool';
  return `${title} lacks ${missing.map(show).join(' and ')}; remove that from the job, ${remedy}`;
}
