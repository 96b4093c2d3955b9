import { CommanderError } from './commander';
import { createProgram } from './program';
import { failOnLostOutput } from './streams';
import { coloured } from './terminal';

const WRONG_USAGE = 2;

/** Runs the `actions-runners` command. A command reports bad input by throwing, or by setting `process.exitCode`. */
export async function main(argv: string[] = process.argv): Promise<void> {
  failOnLostOutput();
  try {
    await createProgram().parseAsync(argv);
  } catch (error) {
    if (!(error instanceof CommanderError)) fail(error as Error);
    else if (error.exitCode) process.exitCode = WRONG_USAGE;
  }
}

function fail(error: Error): void {
  process.stderr.write(`${coloured('error', 'error', process.stderr)}: ${error.message}\n`);
  process.exitCode = 1;
}
