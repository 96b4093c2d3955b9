import { RUNNER } from './pool';
import { runnerOf } from '../../../upstream';
import { PodTemplate } from '../../common/pod-template';

/**
 * Has the runner's container run these lines of `sh` before its command. An image's own entry point is unknown here, so
 * a runner without a command goes without them.
 */
export function withStartScript(template: PodTemplate, lines: string[]): PodTemplate {
  const { command } = runnerOf(template.spec)!;
  if (!lines.length || !command?.length) return template;
  const script = [...lines, 'exec "$@"'].join('\n');
  return withCommand(template, ['sh', '-ec', script, 'sh', ...command]);
}

export function withCommand(template: PodTemplate, command: string[]): PodTemplate {
  const containers = template.spec!.containers!.map((one) => (one.name === RUNNER ? { ...one, command } : one));
  return { ...template, spec: { ...template.spec, containers } };
}
