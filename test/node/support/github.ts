import { PUBLIC_CERTIFICATE } from './servers';
import { ActionsService } from '../../e2e/support/actions-service';
import { GITHUB_ADDRESSES, NODE_ADDRESS } from '../machine/addresses';

/** Starts the stand-in for GitHub where pods reach it. Their images trust the default certificate. */
export async function startGitHub(certificate = PUBLIC_CERTIFICATE) {
  const github = new ActionsService(certificate);
  for (const address of GITHUB_ADDRESSES) {
    try {
      await github.start(address, 443);
      return github;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error('every address for GitHub is in use');
}

/** Starts one that has a name under `public.test`. Its port is not 443, so it cannot serve `config.sh`. */
export async function startNamedGitHub(name: string) {
  const github = new ActionsService(PUBLIC_CERTIFICATE);
  await github.start(NODE_ADDRESS);
  github.url = github.url.replace(NODE_ADDRESS, name);
  return github;
}
