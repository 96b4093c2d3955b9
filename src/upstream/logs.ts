/** A line in which one of the ARC controllers says that something failed. */
export interface LoggedFailure {
  /** The objects that it was working on, as `namespace/name`. */
  readonly objects: readonly string[];
  readonly text: string;
}

/** The fields that say what went wrong, the most telling first. */
const DETAILS = ['containerTerminatedState', 'error', 'exitCode'];

/** One line of an ARC controller's log. */
export interface LogLine {
  /** In milliseconds. */
  readonly time: number;
  readonly message?: string;
  readonly fields: Record<string, any>;
}

/** Reads either log format: a JSON object, or columns of text that end with one. */
export function logLineOf(line: string): LogLine | undefined {
  const columns = line.split('\t');
  let fields: Record<string, any>;
  try {
    fields = Object(JSON.parse(columns.at(-1)!));
  } catch {
    return undefined;
  }
  const stamp = columns.length > 1 ? columns[0] : fields.ts;
  const time = typeof stamp === 'number' ? stamp * 1000 : Date.parse(stamp);
  return { time, message: columns.at(-2) ?? fields.message ?? fields.msg, fields };
}

export function loggedFailure(line: string): LoggedFailure | undefined {
  const { message, fields = {} } = logLineOf(line) ?? {};
  const detail = DETAILS.find((name) => fields[name]);
  if (!detail) return undefined;
  const value = typeof fields[detail] === 'string' ? fields[detail] : `${detail} ${JSON.stringify(fields[detail])}`;
  const objects = [fields, ...Object.values(fields)]
    .map((field) => (field?.namespace && field.name ? `${field.namespace}/${field.name}` : field))
    .filter((field) => typeof field === 'string');
  return { objects, text: message ? `${message}: ${value}` : value };
}
