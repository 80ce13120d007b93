/** Starts the title of each session that ocb creates for itself. Those fire no hooks and stay out of recall. */
export const HIDDEN_SESSION_PREFIX = "[ocb] ";
