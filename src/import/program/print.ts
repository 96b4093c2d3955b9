import { RUNNER_FUNCTION, runnerTemplates, sharedArguments, sharedPlaces } from './abbreviations';
import { Call, Credential, Declaration, forEachNode, uniqueNames } from './expression';
import { CHART_ID, Program } from './program';
import { bundled } from '../../bundled';
import { isMapping } from '../../manifests';
import { hex } from '../../rules/problem';

const { format, babel, estree } = bundled('prettier');
const STYLE = { parser: 'babel-ts', plugins: [babel, estree], printWidth: 120, singleQuote: true };

const UNSET = `function unset(name: string): never {
  throw new Error(\`Set the environment variable \${name}.\`);
}`;

/** The program as TypeScript. Text from the input only ever stands in string literals. */
export function printProgram({ declarations, variables }: Program): Promise<string> {
  const classes = new Set(declarations.map(({ maker }) => maker.split('.')[0]));
  const referred = new Set<Declaration>();
  for (const { props } of declarations) {
    forEachNode(props, (node) => {
      if (node instanceof Call) classes.add(node.method.split('.')[0]);
      if (node instanceof Declaration) referred.add(node);
    });
  }
  const names = uniqueNames(
    [...referred].map((one) => [one, one.maker.startsWith('Garo') ? 'operator' : 'controller']),
  );
  const templates = runnerTemplates(declarations);
  const places = sharedPlaces(declarations);
  const argumentLists = sharedArguments(declarations);
  const constants = uniqueNames<unknown>([
    ...[...places.values()].map((place): [unknown, string] => [place, 'place']),
    ...[...argumentLists.values()]
      .flat()
      .filter(Array.isArray)
      .map((run): [unknown, string] => [run, 'sharedArgs']),
  ]);
  const used = new Set<unknown>();
  const unwritten: unknown[] = [];

  function spreadOf(constant: unknown): string {
    if (!used.has(constant)) unwritten.push(constant);
    used.add(constant);
    return `...${constants.get(constant)}`;
  }

  function codeOf(value: unknown): string {
    if (templates.has(value)) return `runner(${templates.get(value)!.map(codeOf)})`;
    const words = argumentLists.get(value);
    if (words) return `[${words.map((word) => (constants.has(word) ? spreadOf(word) : codeOf(word)))}]`;
    if (value instanceof Declaration) return names.get(value)!;
    if (value instanceof Credential) {
      const text = `process.env.${variables.get(value)} ?? unset('${variables.get(value)}')`;
      return value.isNumber ? `Number(${text})` : text;
    }
    if (value instanceof Call) return `${value.method}(${value.args.map(codeOf)})`;
    if (typeof value === 'string') return literal(value);
    if (Array.isArray(value)) return `[${value.map(codeOf)}]`;
    return isMapping(value) ? `{${fieldsOf(value)}}` : String(value);
  }

  function fieldsOf(object: object): string[] {
    return Object.entries(object).flatMap(([key, field]) => {
      if (field === undefined) return [];
      return names.get(field) === key ? key : `${keyOf(key)}: ${codeOf(field)}`;
    });
  }

  function statementOf(declaration: Declaration): string {
    const { maker, id, props, comment } = declaration;
    const holder = names.has(declaration) ? `const ${names.get(declaration)} = ` : '';
    const place = places.get(declaration);
    const own = Object.fromEntries(Object.entries(props).filter(([key]) => !(place && key in place)));
    const fields = [...(place ? [spreadOf(place)] : []), ...fieldsOf(own)];
    // A line break after the brace makes Prettier give each prop a line.
    const given = fields.length ? `{${fields.length > 1 ? '\n' : ''}${fields}}` : '';
    const call = `${maker.includes('.') ? '' : 'new '}${maker}(chart, ${literal(id)}, ${given})`;
    const before = unwritten.splice(0).map((one) => `const ${constants.get(one)} = ${codeOf(one)};\n\n`);
    return `${before.join('')}${comment ? `// ${comment}\n` : ''}${holder}${call};`;
  }

  const imports = [...[...classes].sort(), ...(templates.size ? ['type k8s', 'type PodTemplate'] : [])];
  const paragraphs = [
    `import { App, Chart } from 'cdk8s';\nimport {${imports}} from 'cdk8s-actions-runners';`,
    `const app = new App();\nconst chart = new Chart(app, '${CHART_ID}');`,
    ...declarations.map(statementOf),
    'app.synth();',
    ...(templates.size ? [RUNNER_FUNCTION] : []),
    ...(variables.size ? [UNSET] : []),
  ];
  return format(paragraphs.join('\n\n'), STYLE);
}

function keyOf(key: string): string {
  // Written any other way, this key would set the object's prototype.
  if (key === '__proto__') return `['${key}']`;
  return /^[a-z_$][\w$]*$/i.test(key) ? key : quoted(key);
}

/** Several lines of text, such as a script, become a list of lines. */
function literal(text: string): string {
  const lines = text.split('\n');
  return lines.length > 2 ? `[${lines.map(quoted)}].join('\\n')` : quoted(text);
}

/** Characters that hide or reorder text in an editor are escaped too. */
function quoted(text: string): string {
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g, (one) => `\\u${hex(one)}`);
}
