declare const OCB_BUILD: { version: string; time: number } | undefined;

/** Set by the bundler. Source that runs unbundled counts as the oldest build, so it never replaces a daemon. */
export const build = typeof OCB_BUILD === "undefined" ? { version: "0.0.0", time: 0 } : OCB_BUILD;

/** Part of the socket's name, so clients of two majors never meet. */
export const PROTOCOL_MAJOR = 1;

/** Carries the client's build time. A daemon that is older steps down. */
export const BUILD_HEADER = "x-ocb-build";

/** The status with which a daemon that is stepping down turns a request away, having run nothing. */
export const STATUS_STEPPING_DOWN = 503;

/** A working daemon writes at least one byte this often, so silence means that it hangs. */
export const HEARTBEAT_MS = 1000;

/** The client checks it too: a daemon that refuses a body half way may hang up before its reason is read. */
export const MAX_REQUEST_BYTES = 128 * 2 ** 20;
export const REQUEST_TOO_LARGE = `The request is larger than ${MAX_REQUEST_BYTES / 2 ** 20} MiB.`;
