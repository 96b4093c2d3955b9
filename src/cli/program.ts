import { addClusterCommands } from './cluster-commands';
import { Command, Option } from './commander';
import { addCrdCommands } from './crd-commands';
import { addInitCommand } from './init/command';
import { OWN_PACKAGE } from './own-package';
import { addSourceCommands } from './source-commands';
import { listInFull } from '../fleet/collections';
import { redact } from '../rules/redact';

/** Every command with its options. docs/commands.md is generated from it. */
export function createProgram(): Command {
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
  return program.helpCommand(true);
}

/** An unset shell variable must not silently select the current folder or a default. Only free text may be empty. */
function refuseEmptyValues(command: Command): void {
  const isEmpty = (option: Option): boolean => [command.getOptionValue(option.attributeName())].flat().includes('');
  const empty = command.options.find((option) => isEmpty(option) && !option.flags.endsWith('<TEXT>'));
  if (empty) command.error(`error: option '${empty.flags}' is empty`);
  if (command.args.includes('')) command.error('error: an argument is empty');
}
