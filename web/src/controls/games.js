// Connects the games to the rest of the viewer, and tells the user when a running game leaves the screen.

import { addressOf } from "../address.js";
import { find } from "../dom.js";
import { mount } from "../play/index.js";
import { isLinked, state, update, watch } from "../state.js";
import { toast } from "./dialogs.js";

/** @import { Link } from "../link.js" */

/** @type {Record<string, string>} */
export const GAMES = { invaders: "Block Invaders", lander: "Lunar Lander", space94: "Space 94" };

/**
 * @param {Link} link
 * @param {(view: string) => void} go
 */
export function mountGames(link, go) {
  const names = Object.keys(GAMES);
  const play = mount({
    screen: find("#screen"),
    pad: find("#pad"),
    send: (message) => link.send(message),
    choose(by) {
      const shown = state.status?.game?.name;
      go(`game/${shown ? names.at((names.indexOf(shown) + by) % names.length) : names[0]}`);
    },
    leave: () => state.view.startsWith("game/") && go("auto"),
    useKeys: (keys) => update({ keys }),
  });

  let before = state.status;
  watch(["status"], () => {
    const { status } = state;
    if (!status) return;
    const [was, left] = [before?.game, before?.view !== status.view];
    before = status;
    play.status(status.game, status.showing === "demo");
    if (status.game?.playing) {
      // A frozen picture would hide the game, and the alarm that pauses it.
      update({ frozen: null });
      find("#tab-games", HTMLAnchorElement).href = addressOf(`game/${status.game.name}`);
    }
    if (!was?.playing || was.over || (status.game?.playing && status.game.name === was.name)) return;
    if (left) toast(`${GAMES[was.name]} is paused, and waits under Games for 15 minutes.`, "note");
    else if (!isLinked()) toast("The game left the screen while the link was lost.", "note");
  });
  watch(["link"], () => play.link(isLinked()));
  watch(["audio"], () => play.sound(state.audio));
  return play;
}
