import { Argument, Command, InvalidArgumentError, Option } from './commander';

const FILES = 'YAML or JSON files, folders, or - for standard input';

export function addCrdCommands(program: Command): void {
  const crd = program.command('crd').description('Measure, slim, compare, document and generate CRDs');
  const collapse = new Option('--collapse', 'give up the validation of deep subtrees, if nothing less will do');
  const headroom = new Option('--headroom <BYTES>', 'bytes to leave free for other annotations (default: 8192)');
  headroom.argParser(parseHeadroom);

  crd
    .command('print')
    .description("Print a controller's CRDs, small enough for kubectl apply")
    .addArgument(new Argument('<GROUP>', 'the controller').choices(['scale-set', 'legacy', 'garo']))
    .option('--release <VERSION>', "the controller's release, for scale sets (default: the library's)")
    .action(async (group, options) => (await import('./crd/print.js')).print(group, options));

  crd
    .command('check')
    .description('Measure CRDs against the limit of kubectl apply; exit 1 if one is over')
    .argument('<FILE...>', FILES)
    .option('--json', 'print JSON')
    .action(async (files, options) => (await import('./crd/check.js')).check(files, options));

  crd
    .command('slim')
    .description('Remove the deepest descriptions from CRDs until they fit kubectl apply')
    .argument('<FILE...>', FILES)
    .option('--all', 'remove every description')
    .addOption(collapse)
    .addOption(headroom)
    .addOption(new Option('--format <FORMAT>', 'output format (default: yaml)').choices(['yaml', 'json']))
    .option('--out <DIR>', 'write a file there for each input file, instead of to standard output')
    .action(async (files, options) => (await import('./crd/slim.js')).slim(files, options));

  crd
    .command('diff')
    .description('Show what an upgrade would break or prune; exit 1 if anything breaks')
    .argument('<OLD>', 'a file, a folder, or - for standard input')
    .argument('<NEW>', 'a file, a folder, or - for standard input')
    .option('--json', 'print JSON')
    .action(async (before, after, options, command: Command) => {
      if (before === '-' && after === '-') command.error('error: only one of OLD and NEW can be standard input');
      (await import('./crd/diff.js')).diff(before, after, options);
    });

  crd
    .command('docs')
    .description('Write a Markdown reference from the descriptions in CRDs')
    .argument('<FILE...>', FILES)
    .option('--title <TEXT>', 'the heading of the page (default: "CRD reference")')
    .option('--documented-only', 'do not list the fields of objects in which nothing has a description')
    .action(async (files, options) => (await import('./crd/docs.js')).docs(files, options));

  crd
    .command('generate')
    .description('Make CRDs that fit from TypeScript interfaces tagged `@crd group/version`')
    .argument('<FILE.ts>', 'the file that exports the interfaces')
    .addOption(
      new Option('--full', 'keep every description, as input for crd docs').conflicts(['collapse', 'headroom']),
    )
    .addOption(collapse)
    .addOption(headroom)
    .action(async (file, options) => (await import('./crd/generate.js')).generate(file, options));
}

function parseHeadroom(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 262_144) return Number(text);
  throw new InvalidArgumentError('Give a whole number of bytes from 0 to 262143.');
}
