// Constants that pack.js substitutes when it bundles the page.

declare const MODULE_BASE64: string;
/** The project's address, or "". */
declare const HOME_ADDRESS: string;
