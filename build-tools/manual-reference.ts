/** Writes the manual's pages of commands and of codes. */
import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { createProgram } from '../src/cli/program';
import { CODE_GROUPS } from '../src/rules/codes';

const COMMANDS = `# Commands

Results go to standard output, and messages to standard error. On a terminal, tables fit its width, and severity has colour unless \`NO_COLOR\` is set.

| Exit status | Means |
|---|---|
| 0 | Success |
| 1 | Bad input, a failure or a finding; also output that cannot be written whole |
| 2 | Wrong usage, which includes an empty value |
| 141 | The reader of a pipe left early |

Commands reach the cluster through the \`kubectl\` on your path, and work however the controllers were installed. They ignore the defaults and aliases of a \`kuberc\`, but keep its limit on credential plugins. \`--timeout\` is in seconds unless it has a unit, and a single request always gets five.`;

const CODES = `# Codes

Each finding has one of these codes, which mean the same at synthesis and in every command. By its code you can [silence a finding](checking.md#silencing-a-finding) of \`check\`, or accept one of [\`plan\` or \`apply\`](deploying.md#plan) with \`--allow\`.`;

function table(heading: string, rows: [string, string][]): string {
  const lines = rows.map(([name, meaning]) => `| \`${name}\` | ${meaning} |`);
  return [`| ${heading} | Meaning |`, '|---|---|', ...lines].join('\n');
}

function sectionsOf(command: Command, names: string[]): string[] {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((one): [string, string] => [one.name(), help.argumentDescription(one)]),
    ...command.options.map((one): [string, string] => [one.flags, help.optionDescription(one)]),
  ];
  return [
    `${'#'.repeat(names.length + 1)} ${names.join(' ')}`,
    `${command.description().replace(/^./, (first) => first.toUpperCase())}.`,
    ...(rows.length ? [`    ${help.commandUsage(command)}`, table('Argument or option', rows)] : []),
    ...command.commands.flatMap((child) => sectionsOf(child, [...names, child.name()])),
  ];
}

function writePage(page: string, source: string, paragraphs: string[]): void {
  const mark = `<!-- Generated from ${source} by \`npm run generate\`. Do not edit. -->`;
  writeFileSync(`docs/${page}.md`, `${[mark, ...paragraphs].join('\n\n')}\n`);
}

writePage('commands', 'src/cli/program.ts', [
  COMMANDS,
  ...createProgram().commands.flatMap((command) => sectionsOf(command, [command.name()])),
]);
writePage('rules', 'src/rules/codes.ts', [
  CODES,
  ...Object.entries(CODE_GROUPS).flatMap(([title, codes]) => [`## ${title}`, table('Code', Object.entries(codes))]),
]);
