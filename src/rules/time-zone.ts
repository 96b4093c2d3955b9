import { TextFormat } from './formats';

// Kubernetes looks a zone up in the IANA database by its exact name. `Intl` takes any letter case, offsets, and names
// that only Java ever had, such as PST.

const NOT_IN_IANA = /^([A-Z][a-z]{2}|ACT|US\/Pacific-New|Canada\/East-Saskatchewan|Systemv\/.*)$/;

/** The words of IANA's names that are not just capitalised. */
const ODD_WORDS = [
  ...['ACT', 'CET', 'CHAT', 'CST6CDT', 'EET', 'EST', 'EST5EDT', 'GB', 'GMT', 'GMT0', 'HST', 'IN', 'LHI', 'MET', 'MST'],
  ...['MST7MDT', 'NSW', 'NZ', 'PRC', 'PST8PDT', 'ROC', 'ROK', 'SU', 'UCT', 'US', 'UTC', 'WET', 'au', 'es', 'of'],
  ...['BajaNorte', 'BajaSur', 'ComodRivadavia', 'DeNoronha', 'DumontDUrville', 'EasterIsland', 'McMurdo'],
];

function isSpeltRight(word: string): boolean {
  const odd = ODD_WORDS.find((known) => known.toLowerCase() === word.toLowerCase());
  return odd ? odd === word : /^[A-Z][a-z]*$|^\d+$/.test(word);
}

function isKnownToIntl(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const TIME_ZONE: TextFormat = {
  what: 'time zone',
  test: (name) => !NOT_IN_IANA.test(name) && name.split(/[-+_/]/).every(isSpeltRight) && isKnownToIntl(name),
  fix: 'write it like America/Los_Angeles or UTC, in that case',
};
