import { Code } from '../../../src/rules/codes';
import { Api } from '../support/api';

export interface Fault {
  name: string;
  cause: (api: Api) => Promise<unknown>;
  /** The findings that it leads to: the code, part of the subject, and part of the cause. */
  shows: [Code, string, string][];
  /** Does what the finding asks in words. Without it, the commands of the first finding are pasted into a shell. */
  mend?(api: Api): Promise<unknown>;
}
