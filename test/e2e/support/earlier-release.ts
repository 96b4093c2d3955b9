import { ROOT } from '../../support/paths';

/** The built checkout of this library from which a test upgrades. Without the variable, the upgrade changes nothing. */
export const EARLIER_RELEASE = process.env.EARLIER_RELEASE ?? ROOT;
