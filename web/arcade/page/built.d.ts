// What pack.js fills in.

declare const MODULE_BASE64: string;
/** The project's address, or "". */
declare const HOME_ADDRESS: string;
