// The live preview of a source that has not been saved yet: its raw bytes, and the channels that they would produce.

import { post, RequestError } from "../api.js";
import { keyedList, make, setText, showText } from "../dom.js";
import { number, plural } from "../format.js";
import { bytesOf, framesOf, guessSync, isText, sizeOf } from "./bytes.js";

/** @import { PreviewChannel, PreviewStatus, SourceReport } from "../api-types.js" */
/** @import { Keys } from "./fields.js" */

/**
 * The response to a request that names a source. Only a request that stops the preview gets none back.
 * @typedef {PreviewStatus & { source: SourceReport }} PreviewResponse
 */

/**
 * @typedef {object} PreviewOptions
 * @property {() => { source: object, frame: Keys | null, isComplete: boolean }} wanted Returns what to preview. `isComplete`
 * is false while the frame layout is incomplete, and no channels are shown then.
 * @property {(message: string) => string} reword
 * @property {(prefix: string) => void} setPrefix
 * @property {(sync: string | null) => void} layOut Switches the form to binary frames, with this sync word if there is
 * one.
 */

const EVERY_MS = 400;
const FRAMES_SHOWN = 6;
const BYTES_SHOWN = 96;
const COLORS = 6;

/**
 * Renders one frame's bytes, with a colour for the sync word, for each field and for the remainder.
 * @param {string[]} bytes
 * @param {Keys | null} frame
 */
function paint(bytes, frame) {
  const rest = bytes.slice(0, BYTES_SHOWN);
  /** @type {(count: number, className: string) => HTMLElement[]} */
  const take = (count, className) =>
    count > 0 && rest.length > 0 ? [make("span", { className }, rest.splice(0, count).join(" "))] : [];
  const runs = take(bytesOf(frame?.sync ?? "").length, "sync");
  for (const [index, type] of typesOf(frame).entries()) runs.push(...take(sizeOf(type), `field-${index % COLORS}`));
  return make("div", {}, ...runs, ...take(BYTES_SHOWN, frame ? "rest" : ""), bytes.length > BYTES_SHOWN ? "…" : "");
}

/**
 * @param {Keys | null} frame
 * @returns {string[]}
 */
function typesOf(frame) {
  return [frame?.fields ?? []].flat().map((field) => field.type ?? String(field).split(":").pop());
}

/** @param {PreviewChannel} channel */
function channelRow({ name }) {
  const value = make("dd");
  return {
    element: make("div", {}, make("dt", {}, name), value),
    show: (/** @type {PreviewChannel} */ { value: now, unit, quality }) =>
      setText(value, quality === "good" ? `${number(now)} ${unit ?? ""}` : quality),
  };
}

/** @param {PreviewOptions} options */
export function makePreview({ wanted, reword, setPrefix, layOut }) {
  const pill = make("span", { className: "pill", hidden: true });
  const starter = make("button", { type: "button", onclick: start }, "Preview");
  const [address, trouble, advice] = [
    make("p", { className: "detail" }),
    make("p", { className: "trouble", role: "status" }),
    make("p", { className: "detail" }),
  ];
  const offer = make("button", { type: "button", hidden: true });
  const conflict = make("p", { className: "trouble", role: "status" });
  const prefixer = make("button", { type: "button", hidden: true });
  const [raw, channels, count] = [make("pre", { tabIndex: 0, ariaLabel: "What arrives" }), make("dl"), make("h3")];
  const showChannels = keyedList(channels, (/** @type {PreviewChannel} */ { name }) => name, channelRow);
  const heading = make("div", { className: "heading" }, make("h3", {}, "What arrives"), pill, starter);
  const element = make(
    "section",
    { className: "preview", ariaLabel: "Preview" },
    heading,
    address,
    raw,
    trouble,
    make("div", { className: "advice" }, advice, offer),
    make("div", { className: "advice" }, conflict, prefixer),
    count,
    channels,
  );
  const id = Math.floor(Math.random() * 2 ** 48);
  /**
   * A token for the current polling loop, so that a late response to an earlier loop is dropped.
   * @type {object | null}
   */
  let run = null;
  /** @type {Promise<unknown>} */
  let lastRequest = Promise.resolve();
  /** @type {PreviewResponse | null} */
  let last = null;

  /**
   * @param {PreviewResponse} response
   * @param {Keys | null} frame
   */
  function showBytes({ bytes, stream, source }, frame) {
    const pieces = bytes.map(bytesOf);
    if (!frame && isText(pieces.flat())) {
      setText(raw, source.lines.join("\n"));
      return { words: "", label: "" };
    }
    const sync = bytesOf(frame?.sync ?? "");
    const { frames, isFramed } = stream
      ? framesOf(pieces[0], sync, frame?.stuffing)
      : { frames: pieces, isFramed: true };
    const layout = isFramed && !frame?.stuffing ? frame : null;
    raw.replaceChildren(make("div", {}, ...frames.slice(-FRAMES_SHOWN).map((bytes) => paint(bytes, layout))));
    const guess = stream && sync.length === 0 && !frame?.stuffing ? guessSync(pieces[0]) : null;
    offer.onclick = () => layOut(guess);
    if (!frame) return { words: "This is not text.", label: "Lay out its fields" };
    if (guess) return { words: `${guess} comes again and again.`, label: "Use it as the sync" };
    const room = (frames.at(-1)?.length ?? 0) - sync.length;
    const taken = typesOf(frame).reduce((sum, type) => sum + sizeOf(type), 0);
    const words = `${sync.length > 0 ? "After the sync come" : "It has"} ${plural(room, "byte")}, and the fields take ${taken}${frame.check ? ", before the checksum" : ""}.`;
    return { words: layout && frames.length > 0 ? words : "", label: "" };
  }

  /**
   * @param {PreviewResponse | null} response
   * @param {string | null} problem
   * @param {{ frame: Keys | null, isComplete: boolean }} [asked]
   */
  function show(response, problem, { frame, isComplete } = { frame: null, isComplete: false }) {
    last = response;
    starter.hidden = element.classList.toggle("running", run !== null);
    address.classList.toggle("borrows", Boolean(response?.borrows));
    element.dataset.state = response?.source.state ?? "";
    showText(pill, response?.source.state);
    const borrowed = response?.borrows ? ". The bench does not read it meanwhile" : "";
    setText(
      address,
      response ? response.source.address + borrowed : run ? "" : "Nothing is opened or saved until you ask.",
    );
    const { words, label } = response ? showBytes(response, frame) : (raw.replaceChildren(), { words: "", label: "" });
    const produced = isComplete && !label ? (response?.channels ?? []) : [];
    const reject = response?.source.rejects.at(-1);
    const cause = response?.source.detail ?? (produced.length === 0 && reject?.reason);
    showText(
      trouble,
      problem ?? ((response?.source.state === "lost" || (isComplete && !label)) && cause && reword(cause)),
    );
    showText(advice, words);
    showText(offer, label);
    showText(
      count,
      response && (produced.length > 0 ? `It would make ${plural(produced.length, "channel")}` : "No channels yet"),
    );
    showChannels(produced);
    showConflicts(response);
  }

  /**
   * Warns of the names that another source feeds already, and offers the source's name as a prefix.
   * @param {PreviewResponse | null} response
   */
  function showConflicts(response) {
    const [first, ...rest] = response?.conflicts ?? [];
    const more = rest.length > 0 ? ` and ${plural(rest.length, "more channel")}` : "";
    showText(
      conflict,
      first && `The source ${first.source} already feeds ${first.channel}${more}. Their values would be mixed.`,
    );
    const words = response?.source.name.match(/[\p{L}\p{N}]+/gu) ?? [];
    const prefix = `${/^\p{L}/u.test(words[0] ?? "") ? "" : response?.source.kind}${words.join("_").slice(-24)}.`;
    showText(prefixer, first && `Put ${prefix} before each name`);
    prefixer.onclick = () => setPrefix(prefix);
  }

  async function start() {
    if (run) return;
    const own = (run = {});
    while (run === own) {
      try {
        const asked = wanted();
        const response = await (lastRequest = post("api/setup/preview", { id, source: asked.source }));
        if (run === own) show(response, null, asked);
      } catch (error) {
        if (!(error instanceof RequestError || error instanceof RangeError)) throw error;
        if (run === own) show(null, reword(error.message));
      }
      await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
    }
  }

  /** Stops the preview, and resolves once the port is free. Returns whether it was running. */
  async function stop() {
    if (!run) return false;
    run = null;
    show(null, null);
    await lastRequest.catch(() => null);
    await post("api/setup/preview", { id }).catch(() => null);
    return true;
  }

  show(null, null);
  return {
    element,
    start,
    stop,
    foundRate: () => Number(/ (\d+) \w+, found$/.exec(last?.source.address ?? "")?.[1]) || null,
  };
}
