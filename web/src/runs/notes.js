// Notes on a run or a moment: the dialog that adds one, and a list in which they can be deleted.

import { post } from "../api.js";
import { harmlessButton, performAction } from "../controls/access.js";
import { askUser } from "../controls/dialogs.js";
import { find, keyedList, make, setText, showText } from "../dom.js";
import { formatDateTime, localIsoTime } from "../format.js";
import { parseTime, rfc3339 } from "../history/times.js";

/** @import { Note } from "../api-types.js" */

/**
 * Asks for a note's text and saves it. The dialog stays open if that fails, so that nothing typed is lost.
 * @param {{ run?: string, title?: string, time?: number }} subject
 * @returns {Promise<void>} Settles when the dialog has closed.
 */
export function askForNote({ run, title, time }) {
  const dialog = find("#note", HTMLDialogElement);
  const [text, moment] = [find("#note textarea", HTMLTextAreaElement), find("#note input", HTMLInputElement)];
  setText(find("#note-title"), title ? `Add a note to ${title}` : "Add a note");
  showText(find("#note-error"), "");
  moment.value = time === undefined ? "" : localIsoTime(new Date(time));
  find("#note label").hidden = moment.disabled = time === undefined;
  const offered = moment.value;
  let isSaving = false;
  find("#note-cancel").onclick = () => dialog.close();
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    // An hour that daylight saving repeats cannot be told from the field alone.
    const chosen = moment.value === offered ? time : new Date(moment.value).getTime();
    try {
      await post("api/notes", { text: text.value, run, time: chosen === undefined ? undefined : rfc3339(chosen) });
      text.value = "";
      dialog.close();
    } catch (error) {
      showText(find("#note-error"), `Not saved: ${/** @type {Error} */ (error).message}`);
    }
    isSaving = false;
  };
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(), { once: true }));
}

/**
 * @param {HTMLElement} parent
 * @param {(time: number) => string} addressOf Where a note's moment leads.
 * @param {() => void} deleted
 * @returns {(notes: (Note & { about?: string })[]) => void}
 */
export function noteList(parent, addressOf, deleted) {
  /** @param {Note} note */
  async function remove({ id, text }) {
    if (!(await askUser("Delete this note?", text, { delete: "Delete" }))) return;
    await performAction("api/notes/delete", { id });
    deleted();
  }
  return keyedList(
    parent,
    (/** @type {Note & { about?: string }} */ note) => `${note.id} ${note.about}`,
    (note) => {
      const time = parseTime(note.time);
      const when =
        time === null
          ? make("time", {}, `Written ${formatDateTime(new Date(note.written))}`)
          : make("a", { href: addressOf(time) }, formatDateTime(new Date(time)));
      const button = harmlessButton("Delete", () => remove(note));
      button.className = "quiet";
      const details = make("footer", {}, make("bdi", {}, note.about ?? ""), when, button);
      return { element: make("li", {}, make("p", { dir: "auto" }, note.text), details) };
    },
  );
}
