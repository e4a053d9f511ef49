// Puts the module, the scripts, the styles and the icons into one page: node pack.js MODULE.wasm PAGE.html

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const MOST_BYTES = 200_000;
const [module, out] = process.argv.slice(2);
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

function bundle(entry, define = {}) {
  const { outputFiles } = buildSync({
    entryPoints: [here(entry)],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    define,
  });
  return outputFiles[0].text;
}

const home = process.env.BLOCKGAUGE_HOME ?? "";
if (home && !/^https?:\/\//.test(home))
  throw new Error(`BLOCKGAUGE_HOME must be an http or https address, not ${home}`);

const parts = {
  icon: `<link rel="icon" href="data:image/svg+xml;base64,${readFileSync(here("../src/icon.svg"), "base64")}" />`,
  icons: `<div hidden>${readFileSync(here("../src/icons.svg"), "utf8").replaceAll('id="', 'id="icon-')}</div>`,
  style: `<style>${bundle("page/arcade.css")}</style>`,
  script: `<script type="module">${bundle("page/main.js", {
    MODULE_BASE64: JSON.stringify(readFileSync(module, "base64")),
    HOME_ADDRESS: JSON.stringify(home),
  })}</script>`,
};
const page = readFileSync(here("page/index.html"), "utf8").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]);
const compressed = gzipSync(page).length;
if (compressed >= MOST_BYTES)
  throw new Error(`The page is ${compressed} bytes compressed, and may have ${MOST_BYTES}.`);
mkdirSync(path.dirname(out), { recursive: true });
writeFileSync(out, page);
console.log(`${path.resolve(out)}: ${Buffer.byteLength(page)} bytes, ${compressed} with gzip`);
