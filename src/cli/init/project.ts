import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { OWN_PACKAGE, PACKAGE_ROOT } from '../own-package';

/** A kind of project that `init` writes. */
export interface ProjectKind {
  /** The text of each file that is particular to it. */
  readonly files: (name: string) => Record<string, string>;
  readonly scripts?: Record<string, string>;
  readonly dependencies: string[];
  readonly devDependencies: string[];
  /** Folders that its tools empty or fill. */
  readonly outputs: string[];
  /** The commands that follow `npm install`. */
  readonly steps: string[];
}

const SYNTH = 'cdk8s synth --no-check-upgrade';
const TYPESCRIPT = ['@types/node', 'typescript'];
const TSCONFIG = toJson({
  compilerOptions: { strict: true, target: 'es2022', module: 'node16', skipLibCheck: true, types: ['node'] },
});

export const CDK8S: ProjectKind = {
  files: () => ({ 'tsconfig.json': TSCONFIG, ...fromExample('quickstart', ['cdk8s.yaml', 'main.ts']) }),
  scripts: { synth: SYNTH },
  dependencies: [],
  devDependencies: ['cdk8s-cli', 'tsx', ...TYPESCRIPT],
  outputs: ['dist'],
  steps: ['npm run synth'],
};

const INSTALLED = `node_modules/${OWN_PACKAGE.name}`;
const BINDING = 'node_modules/.binding';

/** `npm install` generates the Python package from the tarball, and installs it in a virtual environment. */
export const PYTHON: ProjectKind = {
  files: () => ({
    'cdk8s.yaml': 'language: python\napp: .venv/bin/python main.py\n',
    ...fromExample('python', ['main.py']),
  }),
  scripts: {
    prepare: [
      `jsii-pacmak --code-only --target python --pack-command "npm pack --ignore-scripts" --outdir ${BINDING} ${INSTALLED}`,
      `python3 ${INSTALLED}/python/amend.py ${BINDING}/python`,
      'python3 -m venv .venv',
      `.venv/bin/pip install --quiet ./${BINDING}/python`,
    ].join(' && '),
    synth: SYNTH,
  },
  dependencies: [],
  devDependencies: ['cdk8s-cli', 'jsii', 'jsii-pacmak', 'jsii-rosetta'],
  outputs: ['dist', '.venv'],
  steps: ['npm run synth'],
};

export const PULUMI: ProjectKind = {
  files: (name) => ({
    'Pulumi.yaml': `name: ${JSON.stringify(name)}\nruntime: nodejs\n`,
    'tsconfig.json': TSCONFIG,
    ...fromExample('pulumi', ['index.ts']),
  }),
  dependencies: ['@pulumi/kubernetes', '@pulumi/pulumi'],
  devDependencies: TYPESCRIPT,
  outputs: [],
  steps: ['pulumi stack init dev', 'pulumi config set --secret githubToken', 'pulumi preview'],
};

/** The text of a project's files. It gets this package from `tarball`, and others in the versions tested with it. */
export function projectFiles(kind: ProjectKind, name: string, tarball: string): Record<string, string> {
  const tested = (names: string[]): object =>
    Object.fromEntries(names.sort().map((one) => [one, OWN_PACKAGE.devDependencies[one]]));
  const manifest = {
    name,
    private: true,
    scripts: kind.scripts,
    dependencies: { ...tested([...kind.dependencies, 'cdk8s', 'constructs']), [OWN_PACKAGE.name]: `file:${tarball}` },
    devDependencies: tested([...kind.devDependencies]),
    // tsx brings esbuild, which works without its install script. npm warns of a script until it is allowed or denied.
    allowScripts: kind.devDependencies.includes('tsx') ? { esbuild: false } : undefined,
  };
  return { 'package.json': toJson(manifest), ...kind.files(name) };
}

function fromExample(example: string, files: string[]): Record<string, string> {
  return Object.fromEntries(
    files.map((file) => [file, readFileSync(join(PACKAGE_ROOT, 'examples', example, file), 'utf8')]),
  );
}

function toJson(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
