import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { ControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { ROOT } from '../../support/paths';

const BINARIES = ['pulumi', 'pulumi-language-nodejs', 'pulumi-resource-kubernetes'];
const ASSETS = process.env.PULUMI_TEST_ASSETS;

/** `describe` for tests that run the real engine against a control plane. CI has no engine, so it skips them too. */
export function describeWithEngine(title: string, body: () => void) {
  jest.setTimeout(600_000);
  if (ASSETS) {
    describeWith(['cluster'], title, body);
  } else {
    test.skip(`${title} (skipped: set PULUMI_TEST_ASSETS to a directory with ${BINARIES.join(', ')})`, () => undefined);
  }
}

export interface Outcome {
  /** Every step but those that change nothing, as they began. `id` is `Kind name`. */
  steps: { op: string; id: string; fields: string[] }[];
  /** All that Pulumi printed. */
  text: string;
  failed: boolean;
}

/** A copy of a Pulumi project, with one stack in a file backend. Nothing is downloaded. */
export class Stack {
  public static async create(project: string, directory: string, cluster: ControlPlane) {
    const absent = BINARIES.filter((name) => !existsSync(join(ASSETS!, name)));
    if (absent.length) throw new Error(`PULUMI_TEST_ASSETS lacks ${absent.join(', ')}`);

    cpSync(project, directory, { recursive: true });
    writeFileSync(join(directory, 'package.json'), '{ "private": true }');
    mkdirSync(join(directory, 'node_modules'));
    for (const name of ['@pulumi', '@types', 'cdk8s', 'constructs', 'ts-node', 'typescript']) {
      symlinkSync(join(ROOT, 'node_modules', name), join(directory, 'node_modules', name));
    }
    const stack = new Stack(directory, cluster);
    stack.useLibrary(ROOT);
    await stack.pulumi('stack', 'init', 'test');
    return stack;
  }

  /** All that previews and updates have printed. */
  public printed = '';

  private constructor(
    private readonly directory: string,
    private readonly cluster: ControlPlane,
  ) {}

  /** Makes a built checkout the project's `cdk8s-actions-runners`. */
  public useLibrary(checkout: string) {
    const link = join(this.directory, 'node_modules', 'cdk8s-actions-runners');
    rmSync(link, { force: true });
    symlinkSync(checkout, link);
  }

  public configure(settings: Record<string, string>, flag = '--plaintext') {
    const pairs = Object.entries(settings).flatMap(([key, value]) => [flag, `${key}=${value}`]);
    return this.pulumi('config', 'set-all', ...pairs);
  }

  public async pulumi(...args: string[]) {
    const env = {
      ...this.cluster.env,
      PATH: [ASSETS, process.env.PATH].join(delimiter),
      PULUMI_HOME: join(this.directory, 'home'),
      PULUMI_BACKEND_URL: `file://${this.directory}`,
      PULUMI_CONFIG_PASSPHRASE: 'test',
      PULUMI_SKIP_UPDATE_CHECK: 'true',
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
      PULUMI_NODEJS_TRANSPILE_ONLY: 'true',
      // Offers --event-log.
      PULUMI_DEBUG_COMMANDS: 'true',
    };
    const options = { cwd: this.directory, env, maxBuffer: Infinity };
    return (await promisify(execFile)('pulumi', ['--non-interactive', ...args], options)).stdout;
  }

  /** Like `run`, but also gives the outcome of a command that fails. */
  public async attempt(command: 'preview' | 'up' | 'refresh' | 'destroy'): Promise<Outcome> {
    const log = join(this.directory, 'events.jsonl');
    rmSync(log, { force: true });
    const flags = command === 'preview' ? [] : ['--yes', '--skip-preview'];
    const result = await this.pulumi(command, ...flags, '--diff', '--color=never', `--event-log=${log}`).then(
      (text) => ({ text, failed: false }),
      ({ stdout, stderr }) => ({ text: stdout + stderr, failed: true }),
    );
    this.printed += result.text;
    const events = existsSync(log) ? readFileSync(log, 'utf8').split('\n').filter(Boolean) : [];
    const steps = events
      .flatMap((line) => JSON.parse(line).resourcePreEvent?.metadata ?? [])
      .filter(({ op }) => op !== 'same')
      .map(({ op, type, urn, detailedDiff }) => ({
        op,
        id: `${type.split(':').pop()} ${urn.split('::').pop()}`,
        fields: Object.keys(detailedDiff ?? {}).sort(),
      }));
    return { ...result, steps };
  }

  public async run(command: Parameters<Stack['attempt']>[0]) {
    const outcome = await this.attempt(command);
    if (outcome.failed) throw new Error(outcome.text.slice(-4000));
    return outcome;
  }

  /** All that the backend holds: the state, its backups and its history. */
  public stateText() {
    const entries = readdirSync(join(this.directory, '.pulumi'), { recursive: true, withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile());
    return files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n');
  }
}
