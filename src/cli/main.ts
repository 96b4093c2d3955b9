import { Command, CommanderError, Option } from './commander';
import { addClusterCommands } from './cluster-commands';
import { addCrdCommands } from './crd-commands';
import { addInitCommand } from './init/command';
import { OWN_PACKAGE } from './own-package';
import { addSourceCommands } from './source-commands';
import { failOnLostOutput } from './streams';
import { coloured } from './terminal';
import { listInFull } from '../fleet/collections';
import { redact } from '../rules/redact';

const WRONG_USAGE = 2;

/** Runs the `actions-runners` command. A command reports bad input by throwing, or by setting `process.exitCode`. */
export async function main(argv: string[] = process.argv): Promise<void> {
  failOnLostOutput();
  const program = new Command('actions-runners')
    .description('Self-hosted GitHub Actions runners on Kubernetes, and CRDs that fit kubectl apply')
    .version(OWN_PACKAGE.version)
    .showHelpAfterError('(--help shows the usage)')
    .configureOutput({ outputError: (text, write) => write(redact(text)) })
    .hook('preAction', (_program, command) => {
      refuseEmptyValues(command);
      if (command.opts().verbose) listInFull();
    })
    .exitOverride();
  addClusterCommands(program.commandsGroup('Every day:'));
  addSourceCommands(program.commandsGroup('Files and projects:'));
  addInitCommand(program);
  addCrdCommands(program);
  program.helpCommand(true);

  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) fail(error as Error);
    else if (error.exitCode) process.exitCode = WRONG_USAGE;
  }
}

/** An unset shell variable must not silently select the current folder or a default. Only free text may be empty. */
function refuseEmptyValues(command: Command): void {
  const isEmpty = (option: Option): boolean => [command.getOptionValue(option.attributeName())].flat().includes('');
  const empty = command.options.find((option) => isEmpty(option) && !option.flags.endsWith('<TEXT>'));
  if (empty) command.error(`error: option '${empty.flags}' is empty`);
  if (command.args.includes('')) command.error('error: an argument is empty');
}

function fail(error: Error): void {
  process.stderr.write(`${coloured('error', 'error', process.stderr)}: ${error.message}\n`);
  process.exitCode = 1;
}
