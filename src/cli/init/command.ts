import { Command, Option } from '../commander';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a new project with a controller and one pool')
    .argument('[DIR]', 'where to write it; nothing there is overwritten', '.')
    .option('--pulumi', 'write a Pulumi project instead of a cdk8s one')
    .addOption(new Option('--python', 'write the cdk8s app in Python').conflicts('pulumi'))
    .action(async (folder, options) => (await import('./init.js')).runInit(folder, options));
}
