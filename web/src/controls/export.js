// The Export dialog, for a run, the History tab and a channel.
//
// The browser saves the file by itself, so that it can be of any size. The daemon is asked how far it has come.

import { getJson } from "../api.js";
import { make, showText } from "../dom.js";

/** @import { ExportProgress } from "../api-types.js" */

const POLL_MS = 300;
/** How many polls may fail in a row. The first ones can come before the download's own request. */
const MOST_MISSES = 30;
const STAGES = { reading: "Reading", writing: "Writing" };

/**
 * The label and the options of each choice, by its key in the query.
 * @type {Record<string, [string, Record<string, string>]>}
 */
const CHOICES = {
  format: ["Format", { csv: "CSV", parquet: "Parquet" }],
  shape: ["Shape", { wide: "Wide", long: "Long" }],
  every: [
    "Samples",
    {
      "": "All",
      "1ms": "Every 1 ms",
      "10ms": "Every 10 ms",
      "100ms": "Every 100 ms",
      "1s": "Every second",
      "10s": "Every 10 s",
      "1m": "Every minute",
      "1h": "Every hour",
    },
  ],
  take: ["Value", { mean: "Mean", last: "Last" }],
  time: ["Time", { clock: "Clock, UTC", elapsed: "Elapsed" }],
};

/**
 * Describes the table that the choices give.
 * @param {Record<string, HTMLSelectElement>} selects
 */
function describe({ shape, every, take, time }) {
  const value = every.value ? `the ${take.value === "mean" ? "mean" : "last value"} of each interval` : "every sample";
  const layout = shape.value === "wide" ? "A column for each channel" : "Rows of time, channel, value and unit";
  return `${layout}, with ${value}. Times are ${time.value === "clock" ? "in UTC" : "seconds from the start"}.`;
}

/** Builds the dialog, and returns the function that opens it. The choices stay as they are for the next export. */
function createDialog() {
  const selects = Object.fromEntries(
    Object.entries(CHOICES).map(([name, [, options]]) => {
      const items = Object.entries(options).map(([value, text]) => make("option", { value }, text));
      return [name, make("select", { name, id: `export-${name}` }, ...items)];
    }),
  );
  const fields = Object.entries(selects).flatMap(([name, select]) => [
    make("label", { htmlFor: select.id }, CHOICES[name][0]),
    select,
  ]);
  const dialog = make("dialog", { id: "export" });
  const subject = make("bdi");
  const description = make("p", { className: "detail" });
  const bar = make("progress", { ariaLabel: "Progress of the export" });
  const stage = make("span", { role: "status" });
  const progress = make("div", { className: "export-progress" }, bar, stage);
  const problem = make("p", { className: "problem", role: "alert" });
  const start = make("button", { className: "primary", autofocus: true }, "Download");
  const close = make("button", { type: "button", className: "quiet", onclick: () => dialog.close() }, "Close");
  const form = make(
    "form",
    {},
    make("div", {}, make("h2", { id: "export-title" }, "Export"), make("p", { className: "export-subject" }, subject)),
    make("div", { className: "export-choices" }, ...fields),
    description,
    progress,
    problem,
    make("div", { className: "buttons" }, start, close),
  );
  dialog.append(form);
  dialog.setAttribute("aria-labelledby", "export-title");
  document.body.append(dialog);

  let address = "";
  /** The ID of the download that the dialog follows. */
  let followed = "";

  /** @param {ExportProgress | null} state */
  function show(state) {
    const doing = state?.stage === "reading" || state?.stage === "writing" ? STAGES[state.stage] : null;
    start.disabled = doing !== null;
    progress.hidden = doing === null;
    bar.value = state?.fraction ?? 0;
    stage.textContent = doing && `${doing}, ${Math.floor(100 * bar.value)}%`;
    showText(problem, state?.error && `The export failed: ${state.error}`);
  }

  /** @param {string} id */
  async function follow(id) {
    for (let misses = 0; ;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      /** @type {ExportProgress | Error} */
      const state = await getJson(`api/exports/${id}`).catch((error) => error);
      if (followed !== id) return;
      if (state instanceof Error) {
        if (++misses === MOST_MISSES) return show({ stage: "failed", fraction: 0, error: state.message });
        continue;
      }
      misses = 0;
      show(state);
      if (state.stage === "done") return dialog.close();
      if (state.stage === "failed") return;
    }
  }

  function showChoices() {
    selects.take.disabled = selects.every.value === "";
    description.textContent = describe(selects);
  }
  form.addEventListener("change", showChoices);
  showChoices();
  // The download goes on after the dialog is closed, and the browser lists it.
  dialog.addEventListener("close", () => (followed = ""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    followed = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const url = new URL(address, document.baseURI);
    for (const [name, select] of Object.entries(selects)) {
      if (select.value && !select.disabled) url.searchParams.set(name, select.value);
    }
    url.searchParams.set("progress", followed);
    make("a", { href: url.href, download: "" }).click();
    show({ stage: "reading", fraction: 0, error: null });
    void follow(followed);
  });

  return (/** @type {string} */ path, /** @type {string} */ title) => {
    [address, subject.textContent] = [path, title];
    show(null);
    dialog.showModal();
  };
}

/** @type {ReturnType<typeof createDialog> | undefined} */
let open;

/**
 * Opens the Export dialog.
 * @param {string} path The address of a run's table or of the history's, with its channels and range.
 * @param {string} title Says what is exported.
 */
export function openExport(path, title) {
  open ??= createDialog();
  open(path, title);
}
