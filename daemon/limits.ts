// Input past these limits is refused. docs/security.md states them.
export { MAX_REQUEST_BYTES } from "../protocol/build.ts";

const MEBIBYTE = 1024 * 1024;

export const MAX_FILE_BYTES = 8 * MEBIBYTE;
export const MAX_REQUEST_DEPTH = 256;
export const MAX_FRONTMATTER_BYTES = 64 * 1024;
export const MAX_JSON_DEPTH = 64;
export const MAX_DIRECTORY_DEPTH = 12;
export const MAX_COMPONENT_FILES = 5000;
export const MAX_PROCESS_OUTPUT_BYTES = 64 * MEBIBYTE;
export const MAX_MATCHER_MS = 50;
export const MAX_LOG_BYTES = 2 * MEBIBYTE;
