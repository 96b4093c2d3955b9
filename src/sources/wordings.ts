// What is said of users' files in many places.
import { Wording } from '../rules/finding';

export const FROM_ENVIRONMENT = 'the app reads it from the environment';

export function missing(consequence: string, fix = 'set it', repair?: string): Wording {
  return { code: 'required', message: 'is missing', consequence, fix, repair };
}

export function missingCredential(consequence: string, fix?: string): Wording {
  return { ...missing(consequence, fix, FROM_ENVIRONMENT), code: 'credentials' };
}

export function noEffect(consequence: string, fix = 'remove it'): Wording {
  return { code: 'no-effect', message: 'has no effect', consequence, fix };
}

export function tooLong(message: string, consequence: string, most: number): Wording {
  return { code: 'too-long', message, consequence, fix: `use at most ${most} characters` };
}
