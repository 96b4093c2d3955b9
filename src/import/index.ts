import { checkBindings } from './bindings';
import { convert } from './convert';
import { withoutIgnored } from './ignored';
import { askForChart, checkInputs } from '../check';
import { Credential, valuesAt } from './program/expression';
import { Program, programOf } from './program/program';
import { synthesize } from './program/synthesize';
import { selectInputs } from './select';
import { withPoolDefaults } from './shorten/pool-defaults';
import { Code } from '../rules/codes';
import { FindingWith, PlacedFinding } from '../rules/finding';
import { describeProblem, ValidationError } from '../rules/problem';
import { keysOf } from '../sources/data';
import { inOrder } from '../sources/findings';
import { Inputs, readInputs, ReadOptions } from '../sources/read';

/** How a legacy or garo pool is wired up means nothing once it is a scale set. */
const WIRING: (Code | undefined)[] = ['no-registration', 'dead-trigger', 'fixed-replicas', 'os-label'];

export interface ImportOptions extends Pick<ReadOptions, 'chart'> {
  readonly release?: string;
  readonly namespace?: string;
  readonly toScaleSet?: boolean;
}

export interface ImportResult {
  /** Errors say why there is no program. Notes say what it does differently from its input. */
  readonly findings: PlacedFinding[];
  readonly program?: Program;
}

/** Turns files into a program that is known to synthesise. */
export function importFiles(paths: readonly string[], options: ImportOptions): ImportResult {
  const findings: PlacedFinding[] = [];
  const inputs = selectInputs(
    readInputs(paths, { chart: options.chart, alwaysLayer: true, isOneRelease: !!options.release }, findings),
    findings,
  );
  return importInputs(inputs, options, findings);
}

/** `findings` has what reading the inputs has found. */
export function importInputs(inputs: Inputs, options: ImportOptions, findings: PlacedFinding[]): ImportResult {
  const result = (program?: Program): ImportResult => ({
    findings: inOrder(findings, inputs.files)
      .filter(({ code, repair }) => !(options.toScaleSet && repair && WIRING.includes(code)))
      .flatMap((finding) => asImportSeesIt(finding, !!program)),
    program,
  });
  if (findings.some(({ code }) => code === 'several-clusters')) return result();
  inputs.undecided.forEach((choices) => askForChart(choices, findings, 'error'));
  const checked = checkInputs(withIdentity(inputs, options), findings);
  if (findings.some(({ blocks }) => blocks)) return result();

  const { origins } = convert(withoutIgnored(checked, findings), options, findings);
  if (findings.some(({ blocks }) => blocks)) return result();
  if (!origins.size && findings.some(({ severity }) => severity === 'warning')) return result();
  if (!origins.size) throw new Error('these files hold no values of a runner chart and no pool to import');
  const program = programOf([...origins.keys()]);
  // A construct's warnings quote its props.
  const isQuiet = [...origins.values()].some(({ secrets }) => secrets.size);
  const { chart, refusals } = synthesize(program, (credential) => credential.standIn, { isQuiet });
  for (const [declaration, problems] of refusals) {
    const props = { ...declaration.props, name: declaration.props.name ?? declaration.id };
    for (const problem of problems) {
      const consequence = `no ${declaration.maker.split('.')[0]} can be made from it`;
      const wording = {
        code: problem.code,
        fix: fixInFiles(problem, inputs),
        message: describeProblem(problem),
        consequence,
      };
      origins.get(declaration)!.refusal(wording, valuesAt(props, keysOf(problem.path)));
    }
  }
  if (refusals.size) return result();
  checkBindings(checked.others, () => chart.toJson(), findings);
  return result(programOf(withPoolDefaults(program.declarations)));
}

/** A running pool cannot change its namespace, so the construct's own advice is not enough. */
function fixInFiles({ code, path, fix }: FindingWith<'path'>, { releases }: Inputs): string {
  if (code !== 'exposed-credentials' || path[0] !== 'namespace') return fix;
  const from = releases.length === 1 ? 'from --namespace or in these files' : 'in these files';
  return (
    `import it again with another namespace, ${from}, and one that the controller watches; ` +
    "then copy the pool's Secrets there, and delete the running pool before you deploy the app"
  );
}

/** What the program synthesises. A credential that the environment lacks is taken from the input. */
export function manifestsOf(program: Program, environment: NodeJS.ProcessEnv): unknown[] {
  const valueOf = (credential: Credential): string | undefined =>
    environment[program.variables.get(credential)!] || credential.reveal();
  const unset = [...program.variables].filter(([credential]) => !valueOf(credential)).map(([, name]) => name);
  if (unset.length) {
    throw new Error(`the manifests need values that these files lack; set ${unset.join(' and ')} in the environment`);
  }

  const { chart, refusals } = synthesize(program, (credential) => valueOf(credential)!);
  for (const [{ id }, problems] of refusals) throw new ValidationError(id, problems);
  return chart.toJson();
}

/** `--release` and `--namespace` say what plain values cannot, and what a wrapper leaves to its tool. */
function withIdentity(inputs: Inputs, { release: name, namespace }: ImportOptions): Inputs {
  const plain = inputs.releases.filter(({ isWrapped }) => !isWrapped);
  const meant = plain.length ? plain : inputs.releases;
  if (name && meant.length > 1) {
    throw new Error(`--release names one release, but these files hold ${meant.length}; import them one at a time`);
  }
  const releases = inputs.releases.map((release) => ({
    ...release,
    name: name && meant.includes(release) ? name : release.name,
    namespace:
      namespace && meant.length === 1 && meant.includes(release) ? namespace : (release.namespace ?? namespace),
  }));
  return { ...inputs, releases };
}

/** What `import` puts right is a note, and what stops it an error. A refusal comes without notes on an app that is not there. */
function asImportSeesIt(finding: PlacedFinding, isImported: boolean): PlacedFinding[] {
  if (finding.blocks) return [{ ...finding, severity: 'error' }];
  if (finding.repair) return isImported ? [{ ...finding, severity: 'note', consequence: finding.repair, fix: '' }] : [];
  return isImported || finding.severity !== 'note' ? [finding] : [];
}
