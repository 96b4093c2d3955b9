import { readdirSync } from 'node:fs';
import { checkFiles, imported } from '../import/support';
import { describeWith } from '../support/needs';
import { shared } from '../support/paths';

describeWith(['shared'], 'the cases', () => {
  const filesOf = (folder: string) => readdirSync(shared('cases', folder));
  const errorsOf = (...path: string[]) =>
    checkFiles([shared('cases', ...path)], {}).findings.filter(({ severity }) => severity === 'error');
  const CERTAIN = ['kube-no-claim.yaml', 'max-quoted.yaml', 'no-command.yaml', 'no-image.yaml', 'numeric-name.yaml'];

  test.each(filesOf('mistakes'))('mistakes/%s is an error, which import puts right only if it is certain', (file) => {
    const [{ path }] = errorsOf('mistakes', file);
    expect(path).not.toBe('');
    const { findings, program } = imported([shared('cases', 'mistakes', file)]);
    expect(Boolean(program)).toBe(CERTAIN.includes(file));
    expect(findings).toContainEqual(expect.objectContaining({ path, severity: program ? 'note' : 'error' }));
  });

  test.each(filesOf('valid'))('valid/%s has no error, and imports', (file) => {
    expect(errorsOf('valid', file)).toEqual([]);
    expect(imported([shared('cases', 'valid', file)]).objects).not.toEqual([]);
  });
});
