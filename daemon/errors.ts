/** A failure whose message is written for the user: it names the cause and, where there is one, the fix. */
export class UserError extends Error {}
