import { InvalidArgumentError } from './commander';
import { TextFormat } from '../rules/formats';

export function conforming(format: TextFormat): (text: string) => string {
  return (text) => {
    if (!format.test(text)) throw new InvalidArgumentError(`Please ${format.fix}.`);
    return text;
  };
}
