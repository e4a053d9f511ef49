// The stand-alone arcade page. It reuses the viewer's drawing, sound and input, with a WebAssembly module instead of
// the daemon.

import { loadPreference, savePreference } from "../../src/controls/preferences.js";
import { find, onClick, setText } from "../../src/dom.js";
import { hintFor } from "../../src/play/hints.js";
import { mount } from "../../src/play/index.js";
import { keepCrisp } from "../../src/screen/fit.js";
import { AT, HEIGHT, rgb, WIDTH } from "../../src/screen/frame.js";
import { draw } from "../../src/screen/raster.js";
import { GAMES, Machine } from "./machine.js";
import { syncHighScore } from "./scores.js";

/** @import { Keys } from "../../src/play/hints.js" */
/** @import { GameStatus } from "../../src/api-types.js" */

const PAGES = [...GAMES, "gauges"];

const seed = new URLSearchParams(location.search).get("seed");
const machine = await Machine.start(MODULE_BASE64, seed ? Number(seed) : Math.random() * 2 ** 32).catch((error) => {
  setText(find("#hint"), "This browser has WebAssembly turned off, and the games need it.");
  throw error;
});
const screen = find("#screen");
const context = /** @type {CanvasRenderingContext2D} */ (find("canvas", HTMLCanvasElement).getContext("2d"));
const image = new ImageData(WIDTH, HEIGHT);

let page = "";
let status = "";
/** @type {GameStatus | null} */
let game = null;
/** @type {Keys} */
let keys = "buttons";
/** Whether the next frame must be painted even if the picture is held still for reduced motion. */
let isNew = true;

const play = mount({
  screen,
  pad: find("#pad"),
  send(message) {
    machine.send(message);
    followStatus();
  },
  choose,
  leave() {},
  useKeys(used) {
    keys = used;
    showHint();
  },
});

/** @param {number} by */
function choose(by) {
  location.hash = PAGES.at(by ? (PAGES.indexOf(page) + by) % PAGES.length : 0) ?? "";
}

function followAddress() {
  page = PAGES.find((name) => `#${name}` === location.hash) ?? PAGES[0];
  machine.show(page);
  document.body.dataset.page = page;
  for (const name of PAGES) find(`nav [href="#${name}"]`).ariaCurrent = name === page ? "true" : null;
  screen.focus({ preventScroll: true });
  followStatus();
}

function followStatus() {
  const before = status;
  status = machine.status();
  if (status === before) return;
  game = JSON.parse(status);
  play.status(game, !game?.playing);
  find("#pause", HTMLButtonElement).disabled = !game?.playing || game.over;
  find("#pause").ariaPressed = String(Boolean(game?.paused));
  showHint();
}

function showHint() {
  isNew = true;
  const hint = game ? hintFor(game, keys) : "";
  setText(find("#hint"), hint && !game?.playing ? `${hint} · ← →: another game` : hint);
}

/** @param {number} now The animation frame's timestamp, which is steadier than `performance.now()`. */
function paint(now) {
  requestAnimationFrame(paint);
  if (game) syncHighScore(machine, game.name);
  machine.advance(now);
  followStatus();
  const { frame, header } = machine.receiver;
  play.frame(header);
  if (play.still() && !isNew) return;
  isNew = false;
  draw(frame, image.data);
  context.putImageData(image, 0, 0);
  find("main").style.backgroundColor = `rgb(${rgb(frame, frame[AT.background]).join()})`;
}

/** Sound is on by default here, because only a game that is being played makes any. */
function mountSound() {
  let wanted = loadPreference("arcade-sound", true);
  /** @type {AudioContext | undefined} */
  let audio;
  const show = () => (find("#sound").ariaPressed = String(wanted));
  // Browsers block audio until the user interacts with the page.
  function wake() {
    if (!wanted) return;
    if (!audio) play.sound((audio = new AudioContext()));
    void audio.resume();
  }
  for (const type of ["pointerup", "keydown"]) document.addEventListener(type, wake);
  onClick("#sound", () => {
    savePreference("arcade-sound", (wanted = !wanted));
    play.sound((wanted && audio) || null);
    wake();
    show();
  });
  show();
}

function mountControls() {
  onClick("#pause", play.togglePause);
  find("#full-screen").hidden = !document.fullscreenEnabled;
  onClick("#full-screen", () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
  );
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = { p: "#pause", m: "#sound", f: "#full-screen" }[event.key.toLowerCase()];
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (control) find(control).click();
    else if (by && !game?.playing) choose(by);
  });
  // A click on the current page's link causes no `hashchange`, so the link would keep the keyboard focus.
  find("nav").addEventListener("click", () => screen.focus({ preventScroll: true }));
  Object.assign(find("#home", HTMLAnchorElement), { href: HOME_ADDRESS, hidden: !HOME_ADDRESS });
}

keepCrisp(screen, find("#picture"));
mountSound();
mountControls();
addEventListener("hashchange", followAddress);
followAddress();
play.link(true);
paint(performance.now());
