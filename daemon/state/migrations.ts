/** The state file's format. Its `user_version` counts the entries applied, so a released entry never changes. */
export const MIGRATIONS: string[] = [
  `
  CREATE TABLE trust (
    repository TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    time INTEGER NOT NULL
  ) STRICT;
  CREATE TABLE automation (
    session TEXT PRIMARY KEY,
    state TEXT NOT NULL
  ) STRICT;
  CREATE TABLE windows (
    pid INTEGER PRIMARY KEY,
    session TEXT NOT NULL
  ) STRICT;
  `,
];
