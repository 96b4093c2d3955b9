import { Entry, Plan } from '../../cluster/change/plan/model';
import { code, table } from '../../crd-gen/docs/markdown';
import { count, firstOf, groupBy, someOf } from '../../fleet/collections';
import { Line } from '../terminal';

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

/** Entries that change in the same way are listed together. */
export function asLines(plan: Plan): Line[] {
  const heading = (alike: Entry[]): Line => ({
    text: `  ${alike[0].kind} ${someOf(alike.map(nameOf), NAMES_IN_ROW)}: ${effectOf(alike[0])}${alarmOf(alike[0])}`,
    severity: alike[0].unsafe ? 'error' : alike[0].disruption && 'warning',
  });
  const detailsOf = (entry: Entry): string[] => [...firstOf(entry.reasons, REASONS_SHOWN.text), ...remarksOf(entry)];
  const blocks = (entries: readonly Entry[]): Line[] =>
    [
      ...groupBy(shown(entries), (one) =>
        JSON.stringify([one.kind, effectOf(one), alarmOf(one), detailsOf(one)]),
      ).values(),
    ].flatMap((alike) => [heading(alike), ...detailsOf(alike[0]).map((detail) => ({ text: `    ${detail}` }))]);
  const line = (entry: Entry): Line => {
    const { text, severity } = heading([entry]);
    const reasons = entry.reasons.length ? ` (${someOf(entry.reasons)})` : '';
    return { text: [text + reasons, ...entry.notes].join('. '), severity };
  };
  const section = (title: string, lines: Line[]): Line[] =>
    lines.length ? [{ text: title }, ...lines, { text: '' }] : [];
  const lines: Line[] = [
    ...section(
      'Unsafe',
      plan.unsafe.flatMap(({ code: id, problem, safeWay }): Line[] => [
        { text: `  [${id}] ${problem}`, severity: 'error' },
        ...(safeWay ? [{ text: `    Safe way: ${safeWay}` }] : []),
      ]),
    ),
    ...section('Pools', blocks(plan.pools)),
    ...section('Controllers', blocks(plan.controllers)),
    ...section('CRDs', blocks(plan.crds)),
    ...section('Other objects', shown(plan.objects).map(line)),
    ...plan.notes.map((text) => ({ text })),
    ...warningsOf(plan).map((warning): Line => ({ text: `WARNING: ${warning}.`, severity: 'warning' })),
    { text: summaryOf(plan) },
  ];
  return lines.map(({ text, severity }) => ({ text: text.replaceAll('\n', ' '), severity }));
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
