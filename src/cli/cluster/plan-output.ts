import { Entry, Plan } from '../../cluster/change/plan/model';
import { code, table } from '../../crd-gen/docs/markdown';
import { count, groupBy, someOf } from '../../fleet/collections';

const WORDS: Record<Entry['effect'], string> = {
  delete: 'deleted',
  runners: 'runners replaced',
  restart: 'restarted',
  listener: 'listener restarted',
  create: 'created',
  update: 'updated in place',
  none: 'unchanged',
};
const ORDER = Object.keys(WORDS);
const DISRUPTIONS = { cancels: 'cancels running jobs', stalls: 'stalls new jobs' };
const REASONS_SHOWN = { text: 8, markdown: 3 };
/** A comment on GitHub holds 65,536 characters. Each of the Markdown's four lists gets a share. */
const LONGEST_LIST = 14_000;
const NAMES_IN_ROW = 10;
/** A word that Markdown leaves alone, and that GitHub turns into no link, mention or emoji. */
const PLAIN_WORD = /^(?!.*www\.)[("']?-{0,2}[a-z\d][a-z\d./'-]*["'),.;:]*$/i;

function nameOf({ namespace, name }: Entry): string {
  return namespace ? `${namespace}/${name}` : name;
}

function effectOf({ effect, parts }: Entry): string {
  return WORDS[effect] + (parts?.length ? `, with ${count(parts.length, 'object')}` : '');
}

/** What a reader must not miss of an entry, to follow its effect. */
function alarmOf({ unsafe, disruption }: Entry): string {
  const alarms = [...(unsafe ? ['unsafe'] : []), ...(disruption ? [DISRUPTIONS[disruption]] : [])];
  return alarms.length ? ` (${alarms.join(', ')})` : '';
}

/** A sentence for each way in which the plan harms jobs. */
function warningsOf({ pools }: Plan): string[] {
  return Object.entries(DISRUPTIONS).flatMap(([kind, words]) => {
    const names = pools.filter(({ disruption }) => disruption === kind).map(nameOf);
    return names.length ? [`This change ${words} in ${someOf(names)}`] : [];
  });
}

function remarksOf({ jobs, notes }: Entry): string[] {
  return [...(jobs ? [jobs] : []), ...notes];
}

/** What has something to say, the unsafe, the disruptive and the weightiest first. */
function shown(entries: readonly Entry[]): Entry[] {
  return entries
    .filter(({ effect, notes }) => effect !== 'none' || notes.length)
    .sort(
      (a, b) =>
        Number(b.unsafe) - Number(a.unsafe) ||
        Number(!a.disruption) - Number(!b.disruption) ||
        ORDER.indexOf(a.effect) - ORDER.indexOf(b.effect),
    );
}

function firstOf(items: readonly string[], most: number, format = (item: string): string => item): string[] {
  const more = items.length - most;
  return more > 1 ? [...items.slice(0, most).map(format), `and ${more} more`] : items.map(format);
}

function summaryOf({ pools, controllers, crds, objects, unchanged }: Plan): string {
  const tally = groupBy(pools, ({ effect }) => effect as string);
  const counts = ORDER.filter((effect) => tally.has(effect)).map(
    (effect) =>
      `${tally.get(effect)!.length} ${['runners', 'listener'].includes(effect) ? 'with ' : ''}${WORDS[effect as Entry['effect']]}`,
  );
  const isSame =
    !controllers.length && !crds.length && !objects.length && pools.every(({ effect }) => effect === 'none');
  const ofPools = pools.length ? `Pools: ${counts.join(', ')}. ` : '';
  return `${isSame ? 'No changes. ' : ''}${ofPools}${count(unchanged, 'other object')} unchanged.`;
}

/** A reader of one pool's entry also finds there why it is unsafe. */
export function asJson(plan: Plan): string {
  const problems = groupBy(
    plan.unsafe.flatMap(({ objects, problem }) => objects.map((title) => ({ title, problem }))),
    ({ title }) => title,
  );
  const pools = plan.pools.map((pool) => {
    const own = problems.get(`${pool.kind} ${nameOf(pool)}`) ?? [];
    return { ...pool, reasons: [...pool.reasons, ...own.map(({ problem }) => problem)] };
  });
  return JSON.stringify({ ...plan, pools }, null, 2);
}

export function asText(plan: Plan): string {
  const block = (entry: Entry): string[] => [
    `  ${entry.kind} ${nameOf(entry)}: ${effectOf(entry)}${alarmOf(entry)}`,
    ...[...firstOf(entry.reasons, REASONS_SHOWN.text), ...remarksOf(entry)].map((line) => `    ${line}`),
  ];
  const line = (entry: Entry): string =>
    [`${block(entry)[0]}${entry.reasons.length ? ` (${someOf(entry.reasons)})` : ''}`, ...entry.notes].join('. ');
  const section = (title: string, lines: string[]): string[] => (lines.length ? [title, ...lines, ''] : []);
  const lines = [
    ...section(
      'Unsafe',
      plan.unsafe.flatMap(({ code: id, problem, safeWay }) => [
        `  [${id}] ${problem}`,
        ...(safeWay ? [`    Safe way: ${safeWay}`] : []),
      ]),
    ),
    ...section('Pools', shown(plan.pools).flatMap(block)),
    ...section('Controllers', shown(plan.controllers).flatMap(block)),
    ...section('CRDs', shown(plan.crds).flatMap(block)),
    ...section('Other objects', shown(plan.objects).map(line)),
    ...plan.notes,
    ...warningsOf(plan).map((warning) => `WARNING: ${warning}.`),
    summaryOf(plan),
  ];
  return lines.map((text) => text.replaceAll('\n', ' ')).join('\n');
}

/** A sentence of ours, which may quote users' text. Any word that could be more than text goes into a code span. */
function prose(sentence: string): string {
  return sentence
    .split(/\s+/)
    .map((word) => (!word || PLAIN_WORD.test(word) ? word : code(word)))
    .join(' ');
}

/** As many of the items as fit their share of a comment, and a line for the rest. */
function fitted<T extends string | string[]>(items: T[], render: (kept: T[]) => string): string[] {
  let length = 0;
  const kept = items.filter((item) => (length += String(item).length + 16) <= LONGEST_LIST);
  const more = items.length - kept.length;
  return [...(kept.length ? [render(kept)] : []), ...(more ? [`And ${more} more; the text format shows all.`] : [])];
}

/** Entries that change in the same way share a row. */
function rowsOf(entries: readonly Entry[]): string[][] {
  const cellsOf = (entry: Entry): string[] => [
    alarmOf(entry) ? `**${effectOf(entry)}${alarmOf(entry)}**` : effectOf(entry),
    firstOf(entry.reasons, REASONS_SHOWN.markdown, code).join('<br>'),
    prose(remarksOf(entry).join(' ')),
  ];
  return [...groupBy(shown(entries), (entry) => JSON.stringify([entry.kind, ...cellsOf(entry)])).values()].map(
    (alike) => [
      `${prose(alike[0].kind)} ${firstOf(alike.map(nameOf), NAMES_IN_ROW, code).join(', ')}`,
      ...cellsOf(alike[0]),
    ],
  );
}

export function asMarkdown(plan: Plan): string {
  const list = (items: string[]): string[] => fitted(items, (kept) => kept.map((item) => `- ${item}`).join('\n'));
  const rows = (header: string, entries: readonly Entry[]): string[] =>
    fitted(rowsOf(entries), (kept) => table([header, 'Effect', 'Why', 'Jobs'], kept));
  const item = (entry: Entry): string => {
    const reasons = firstOf(entry.reasons, REASONS_SHOWN.markdown, code).join(', ');
    const line = `${code(`${entry.kind} ${nameOf(entry)}`)}: ${effectOf(entry)}${reasons && ` (${reasons})`}`;
    return [line, ...entry.notes.map(prose)].join('. ');
  };
  return [
    `### Runner plan${plan.unsafe.length ? `: ${count(plan.unsafe.length, 'unsafe change')}` : ''}`,
    ...list(
      plan.unsafe.map(
        ({ code: id, problem, safeWay }) =>
          `**Unsafe:** ${prose(problem)} (${code(id)})${safeWay && ` **Safe way:** ${prose(safeWay)}`}`,
      ),
    ),
    ...warningsOf(plan).map((warning) => `**Warning:** ${prose(warning)}.`),
    ...rows('Pool', plan.pools),
    ...rows('Controller', plan.controllers),
    ...list([...shown(plan.crds), ...shown(plan.objects)].map(item)),
    ...firstOf(plan.notes, NAMES_IN_ROW, prose),
    summaryOf(plan),
  ].join('\n\n');
}
