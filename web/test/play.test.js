import assert from "node:assert/strict";
import { test } from "node:test";

import { HOST_TOP, WIDTH } from "../src/screen/frame.js";
import {
  button,
  canvasPixels,
  clickOn,
  lastStatus,
  screenText,
  startBench,
  startProxy,
  until,
} from "./support/index.js";
import { isLaidOutWhole } from "./support/touch.js";

const PHONE = { hasTouch: true, isMobile: true, viewport: { width: 390, height: 760 } };
const ALARM = '[[channel]]\nname = "oil"\nalarm_high = 5\nstale_after = "200ms"\n';
const CANNON = { y: 178, color: [0xc4, 0xff, 0xcc] };
const SHIP = { y: 176, color: [0xf4, 0xf6, 0xff] };

/** The first x at which a line of the canvas has four pixels of a colour, or NaN. */
async function leftEdge(page, { y, color }) {
  const pixels = (await canvasPixels(page)).subarray(4 * WIDTH * y, 4 * WIDTH * (y + 1));
  const at = pixels.indexOf(Buffer.alloc(16, Buffer.from([...color, 255])));
  return at < 0 ? NaN : at / 4;
}

async function figure(page, label) {
  return Number((await screenText(page)).match(new RegExp(`${label}[ #]+(-?\\d+)`))?.[1]);
}

function untilShown(page, words) {
  return until(async () => (await screenText(page)).includes(words), `"${words}" on the screen`);
}

/** Opens a game's view, and notes in `page.sent` each set of buttons that the page sends. */
async function watchGame(bench, name, { before, ...options } = {}) {
  const sent = [];
  const listen = async (page) => {
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => {
        const { type, held } = JSON.parse(payload);
        if (type === "buttons") sent.push(held.join("+"));
      }),
    );
    await before?.(page);
  };
  const page = Object.assign(await bench.open(`?view=game/${name}`, { before: listen, ...options }), { sent });
  await untilPlayable(page);
  return page;
}

function untilPlayable(page) {
  return page.locator('[data-link="live"] #pad:not([hidden])').waitFor({ state: "attached" });
}

function untilPlaying(page) {
  return page.locator("#pad .pad-back:enabled").waitFor({ state: "attached" });
}

async function playGame(bench, name, options) {
  const page = await watchGame(bench, name, options);
  await page.keyboard.press("Space");
  await untilPlaying(page);
  return page;
}

async function holdUntil(page, key, condition) {
  await page.keyboard.down(key);
  await until(condition);
  await page.keyboard.up(key);
}

test("Block Invaders is played by keyboard, and its high score is shared", async (t) => {
  const bench = await startBench(t);
  const page = await playGame(bench, "invaders");
  assert.ok(await page.locator("#pad").isHidden(), "a mouse needs no touch buttons");
  await holdUntil(page, "Space", async () => (await figure(page, "HIGH")) > 0);
  await holdUntil(page, "ArrowLeft", async () => (await leftEdge(page, CANNON)) < 100);
  await holdUntil(page, "ArrowRight", async () => (await leftEdge(page, CANNON)) > 120);
  await page.keyboard.press("Escape");
  await until(() => lastStatus(page).game?.playing === false);
  assert.match(await bench.text("game/invaders"), /HIGH 0*[1-9]/);
});

test("Lunar Lander is flown by keyboard, and handed over to the autopilot", async (t) => {
  const page = await playGame(await startBench(t), "lander");
  await untilShown(page, "ESC: AUTOPILOT");
  await holdUntil(page, "ArrowUp", async () => (await figure(page, "FUEL")) < 95);
  await holdUntil(page, "ArrowLeft", async () => (await figure(page, "DRIFT")) < 0);
  await holdUntil(page, "ArrowRight", async () => (await figure(page, "DRIFT")) > 0);
  await page.keyboard.press("Escape");
  await untilShown(page, "  AUTOPILOT");
  await untilShown(page, "NO POINTS FOR THE AUTOPILOT");
  assert.ok(lastStatus(page).game.playing);
  await page.keyboard.press("Escape");
  await until(() => lastStatus(page).game?.playing === false);
});

test("Space 94 is played by keyboard, from one press to its summing up", async (t) => {
  const page = await playGame(await startBench(t), "space94");
  await page.keyboard.down("Space");
  await holdUntil(page, "ArrowLeft", async () => (await leftEdge(page, SHIP)) < 100);
  await holdUntil(page, "ArrowRight", async () => (await leftEdge(page, SHIP)) > 200);
  await page.keyboard.up("Space");
  await page.keyboard.press("Escape");
  await untilShown(page, "SPACE: PLAY AGAIN   ESC: LEAVE");
  assert.ok(lastStatus(page).game.playing);
});

test("a game is played by touch, with two thumbs, one of which slides", async (t) => {
  const page = await watchGame(await startBench(t), "invaders", PHONE);
  await button(page, "Fire").tap();
  await untilPlaying(page);
  const device = await page.context().newCDPSession(page);
  async function touch(type, ...names) {
    const boxes = await Promise.all(names.map((name) => button(page.locator("#pad"), name).boundingBox()));
    const touchPoints = boxes.map(({ x, y, width, height }, id) => ({ x: x + width / 2, y: y + height / 2, id }));
    await device.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await touch("touchStart", "Fire");
  await until(async () => (await figure(page, "HIGH")) > 0);
  await touch("touchStart", "Fire", "Left");
  await until(async () => (await leftEdge(page, CANNON)) < 100);
  await touch("touchMove", "Fire", "Right");
  await until(async () => (await leftEdge(page, CANNON)) > 120);
  await touch("touchMove", "Fire", "Back");
  await touch("touchEnd");
  await until(() => page.sent.at(-1) === "");
  assert.deepEqual(page.sent.slice(0, 5), ["fire", "", "fire", "fire+left", "fire+right"]);
  assert.ok(!page.sent.join().includes("back"), "a thumb that strays does not leave the game");
  await button(page.locator("#pad"), "Back").tap();
  await until(() => lastStatus(page).game.playing === false);
});

test("a gamepad chooses, starts, pauses and steers a game, and is released when it is unplugged", async (t) => {
  const page = await watchGame(await startBench(t), "invaders");
  // Chromium cannot be given a gamepad, so this one stands in at the browser's API.
  const plug = (pad) =>
    page.evaluate((pad) => {
      const buttons = Array.from({ length: 16 }, (_, index) => ({ pressed: pad?.button === index }));
      globalThis.navigator.getGamepads = () => [null, pad && { buttons, axes: [pad.stick ?? 0.1] }];
      if (!pad || pad.isNew) globalThis.dispatchEvent(new Event(pad ? "gamepadconnected" : "gamepaddisconnected"));
    }, pad);
  const press = async (button, result) => {
    await plug({ isNew: true });
    await plug({ isNew: true, button });
    await until(result);
  };
  await press(14, () => lastStatus(page).game.name === "space94");
  await press(15, () => lastStatus(page).game.name === "invaders");
  await untilShown(page, "Press A to play");
  await press(0, () => lastStatus(page).game.playing);
  await untilPlaying(page);
  await press(9, async () => (await screenText(page)).includes("A: GO ON   B: LEAVE"));
  await press(0, () => !lastStatus(page).game.paused);
  await plug({ stick: -0.9 });
  await until(async () => (await leftEdge(page, CANNON)) < 100);
  await plug({ button: 15 });
  await until(async () => (await leftEdge(page, CANNON)) > 120);
  await plug(null);
  await until(() => page.sent.at(-1) === "");
});

test("held keys are released when the screen or the window loses focus, or the link is lost", async (t) => {
  const bench = await startBench(t);
  const page = await playGame(bench, "lander");
  for (const loseFocus of [
    () => page.locator("#sound").focus(),
    () => page.evaluate(() => globalThis.dispatchEvent(new Event("blur"))),
    () => bench.signal("SIGSTOP"),
  ]) {
    await page.locator("#screen").focus();
    await page.keyboard.down("ArrowLeft");
    await until(() => page.sent.at(-1) === "left");
    await loseFocus();
    await until(() => page.sent.at(-1) === "");
    await page.keyboard.up("ArrowLeft");
  }
});

test("a sample ends the demo, but a player keeps the game and others keep their gauges", async (t) => {
  const bench = await startBench(t, { config: 'idle_after = "1s"\n[[channel]]\nname = "r*"\nstale_after = "1h"' });
  const [watcher, player] = [await bench.open(), await bench.open()];
  await untilPlayable(player);
  await player.keyboard.press("Space");
  await untilPlaying(player);
  await until(() => lastStatus(watcher)?.showing === "demo");
  assert.equal(lastStatus(watcher).game.playing, false);
  assert.match((await screenText(watcher)).split("\n")[24], /no data/i);

  await bench.send("rpm:4250");
  await untilShown(watcher, "rpm");
  assert.equal(lastStatus(watcher).game, null);
  await player.keyboard.press("ArrowLeft");
  assert.deepEqual([lastStatus(player).game.playing, lastStatus(player).game.paused], [true, false]);
  await until(async () => {
    await player.keyboard.press("Escape");
    return (await screenText(player)).includes("rpm");
  });
});

test("an unacknowledged alarm keeps the demo from starting", async (t) => {
  const bench = await startBench(t, { config: `idle_after = "1s"\n${ALARM}` });
  await bench.send("oil:9\noil:1");
  const page = await bench.open();
  await until(async () => (await bench.channel("oil"))?.age_ms > 3000);
  await until(() => lastStatus(page)?.alarms.unacknowledged === 1);
  assert.equal(lastStatus(page).game, null);
  await clickOn(page.locator("#acknowledge"));
  await until(() => lastStatus(page).showing === "demo");
});

test("a new alarm pauses a player and shows itself, and fire goes on with the game", async (t) => {
  const bench = await startBench(t, { config: ALARM });
  const page = await playGame(bench, "invaders");
  await holdUntil(page, "Space", async () => (await figure(page, "HIGH")) > 0);
  const score = await figure(page, "SCORE");
  await bench.send("oil:9");
  await until(() => lastStatus(page).game.paused);
  await until(async () => /oil/.test(await screenText(page)) && !/SCORE/.test(await screenText(page)));
  await untilShown(page, "Game paused: Space goes on, Esc leaves");
  await page.keyboard.press("Space");
  await until(async () => (await figure(page, "SCORE")) >= score);
  assert.match((await screenText(page)).split("\n")[24], /oil/i, "a game never covers an alarm");
});

test("games are silent until sound is turned on, and a high score has its tune", async (t) => {
  const listen = (page) =>
    page.addInitScript(() => {
      const { prototype } = globalThis.AudioBufferSourceNode;
      const { start, stop } = prototype;
      globalThis.heard = [];
      prototype.start = function () {
        this.sound = { loop: this.loop, seconds: this.buffer.duration, ended: false };
        globalThis.heard.push(this.sound);
        this.addEventListener("ended", () => (this.sound.ended = true));
        start.call(this);
      };
      prototype.stop = function () {
        this.sound.ended = true;
        stop.call(this);
      };
    });
  const page = await playGame(await startBench(t), "space94", { before: listen });
  const heard = () => page.evaluate(() => globalThis.heard);
  await until(async () => (await leftEdge(page, SHIP)) > 0);
  assert.deepEqual(await heard(), []);

  await page.locator("#sound").click();
  await page.keyboard.down("Space");
  await until(async () => {
    await holdUntil(page, "ArrowLeft", async () => (await leftEdge(page, SHIP)) < 60);
    await holdUntil(page, "ArrowRight", async () => (await leftEdge(page, SHIP)) > 240);
    return (await figure(page, "SCORE")) > 0;
  });
  assert.ok((await heard()).some(({ loop }) => !loop));

  await page.keyboard.press("Escape");
  const tune = await until(async () => (await heard()).find(({ loop }) => loop));
  assert.deepEqual([Math.round(tune.seconds), tune.ended], [13, false]);
  await page.keyboard.press("m");
  await until(async () => (await heard()).every(({ ended }) => ended));
});

test("with reduced motion a game is a still picture until it is started", async (t) => {
  const page = await watchGame(await startBench(t), "invaders", { reducedMotion: "reduce" });
  const picture = async () => (await canvasPixels(page)).subarray(0, 4 * WIDTH * HOST_TOP);
  await until(async () => (await leftEdge(page, CANNON)) >= 0);
  const [still, score] = [await picture(), await figure(page, "DEMO")];
  await until(async () => (await figure(page, "DEMO")) > score + 10);
  assert.ok(still.equals(await picture()));

  await page.keyboard.press("Space");
  await untilPlaying(page);
  await holdUntil(page, "ArrowLeft", async () => (await leftEdge(page, CANNON)) === 0);
});

const untilPaused = (page) => untilShown(page, "SPACE: GO ON");

test("P, the pause button, a dialog, a hidden tab and the key 4 pause a game, and none freezes the picture", async (t) => {
  const page = await watchGame(await startBench(t), "lander");
  await page.keyboard.press("p");
  await page.keyboard.press("Space");
  await untilPlaying(page);
  for (const interrupt of [
    () => page.keyboard.press("p"),
    () => page.locator("#freeze").click(),
    () => page.keyboard.press("?").then(() => page.keyboard.press("Escape")),
    () => page.evaluate(() => globalThis.document.dispatchEvent(new Event("visibilitychange"))),
    () => page.keyboard.press("4"),
  ]) {
    await interrupt();
    await untilPaused(page);
    await page.locator("#hint", { hasText: "Space: go on · Esc: leave" }).waitFor();
    assert.ok(await page.locator("#mark-frozen").isHidden());
    await page.keyboard.press("p");
    await page.locator("#hint", { hasText: "Esc: pause" }).waitFor();
  }
});

test("a game outlasts a lost link and a look at the alarms, and a restart is told", async (t) => {
  const bench = await startBench(t);
  const proxy = await startProxy(t, bench);
  const page = await bench.open(`${proxy.url}?view=game/lander`);
  await untilPlayable(page);
  await page.keyboard.press("Space");
  await untilPlaying(page);
  await holdUntil(page, "ArrowUp", async () => (await figure(page, "FUEL")) < 95);
  proxy.drop();
  await untilPaused(page);
  const fuel = await figure(page, "FUEL");
  assert.ok(fuel < 95);

  await page.keyboard.press("2");
  await page.locator("#toast", { hasText: "Lunar Lander is paused" }).waitFor();
  await page.keyboard.press("4");
  await untilPaused(page);
  assert.equal(await figure(page, "FUEL"), fuel);

  await bench.stop();
  await bench.start();
  await page.locator("#toast", { hasText: "while the link was lost" }).waitFor();
});

test("on any phone the picture and the buttons are whole and apart, and in full screen Fire calls up no bar", async (t) => {
  const page = await watchGame(await startBench(t), "invaders", { ...PHONE, deviceScaleFactor: 2 });
  for (const [width, height] of [
    [390, 664],
    [667, 331],
    [640, 304],
    [720, 390],
    [960, 540],
  ]) {
    await page.setViewportSize({ width, height });
    await until(() => page.evaluate(isLaidOutWhole), `the layout at ${width} × ${height}`);
  }
  await page.locator("#full-screen").tap();
  await button(page, "Fire").tap();
  await untilPlaying(page);
  await button(page, "Fire").tap();
  await page.locator("#screen").tap();
  assert.equal(await page.locator("body.screen-only:not(.awake)").count(), 1);
  await page.keyboard.press("p");
  await untilShown(page, "SPACE: GO ON   B: LEAVE");
  await page.keyboard.press("b");
  await until(() => lastStatus(page).game.playing === false);
});
