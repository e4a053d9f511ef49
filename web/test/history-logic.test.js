// The History tab's arithmetic, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { groupEvents, mostSevere } from "../src/history/event-groups.js";
import { lanesOf } from "../src/history/lanes.js";
import { plotQuery, parsePlotQuery } from "../src/history/plot-view.js";
import { limitsIn, pointAt, pointsIn, seriesOf, withTail } from "../src/history/series.js";
import { logTicks, timeTicks, valueTicks } from "../src/history/ticks.js";
import { formatTime, formatDuration, parseTime, rfc3339 } from "../src/history/times.js";
import { Viewport } from "../src/history/viewport.js";

process.env.TZ = "Europe/Berlin";

const NIGHT = Date.parse("2026-03-01T02:12:00Z");
const labels = (ticks) => ticks.map((tick) => tick.label);

/** An answer from 1000 ms on, with a column for each 10 ms. */
function series(min, max = min, more = {}, from_ms = 1000) {
  const channel = { name: "a", unit: "V", min, max, faults: [], thinned: [], limit_changes: [], gap_ms: 5, ...more };
  return seriesOf({ from_ms, to_ms: from_ms + 10 * min.length }, channel);
}

test("a time keeps its microseconds through the address", () => {
  for (const text of ["2026-03-01T02:12:00Z", "2026-03-01T02:12:10.000001Z", "2026-03-01T02:12:59.999999Z"]) {
    assert.equal(rfc3339(parseTime(text)), text);
  }
  assert.equal(parseTime("2026-03-01T03:12:00.25+01:00"), NIGHT + 250);
  assert.equal(parseTime("yesterday"), null);
});

test("the address holds the whole place, whatever its channels are called", () => {
  const view = {
    channels: ["oil & gas", "a/b:c", "<i>", "50%2F"],
    span: 0.25,
    end: NIGHT + 0.5,
    at: NIGHT,
    selection: { from: NIGHT - 5, to: NIGHT },
    lanes: "apart",
    x: "a&b",
    spectrum: null,
  };
  assert.deepEqual(parsePlotQuery(plotQuery(view)), view);
  assert.equal(plotQuery({ channels: ["rpm"], span: 600_000 }), "view=history&channel=rpm&from=-10m");
  assert.deepEqual(parsePlotQuery(plotQuery({ channels: [] })).channels, []);
});

test("times and lengths have the digits that matter", () => {
  const steps = [60_000, 1000, 200, 1, 0.002];
  assert.deepEqual(
    steps.map((step) => formatTime(NIGHT + 1234.567, step)),
    ["03:12", "03:12:01", "03:12:01.2", "03:12:01.234", "03:12:01.234567"],
  );
  assert.deepEqual([0.008, 8, 1500, 170_000, 3_600_000, 6.048e8].map(formatDuration), [
    "8 µs",
    "8 ms",
    "1.5 s",
    "2 min 50 s",
    "1 h",
    "7 d",
  ]);
});

test("ticks stay on round local hours across a change of summer time", () => {
  const from = Date.parse("2026-03-28T12:00:00Z");
  const hours = timeTicks({ from, to: from + 30 * 3_600_000 }, 500).map(({ at }) => new Date(at).getHours());
  assert.deepEqual(hours, [18, 0, 6, 12, 18]);
});

test("at any zoom the labels are few and all differ", () => {
  for (let span = 0.1; span < 3e11; span *= 1.37) {
    const shown = timeTicks({ from: NIGHT - span, to: NIGHT }, 1000);
    assert.ok(shown.length >= 1 && shown.length <= 13, `${shown.length} ticks in ${span} ms`);
    assert.ok(
      shown.every((tick, index) => tick.label !== shown[index + 1]?.label),
      String(labels(shown)),
    );
  }
  assert.deepEqual(labels(valueTicks(-0.11, 0.31, 4)), ["-0.1", "0", "0.1", "0.2", "0.3"]);
  assert.deepEqual(labels(valueTicks(30, 170, 2)), ["50", "100", "150"]);
  for (let low = -200; low < 200; low += 7) {
    for (let span = 1; span < 1000; span *= 1.1) assert.ok(valueTicks(low, low + span, 2).length >= 2);
  }
  assert.deepEqual(labels(valueTicks(1e9, 1e9 + 2, 2)), ["1.000000000e9", "1.000000001e9", "1.000000002e9"]);
  assert.deepEqual(labels(logTicks(-6.2, -2.9, 4)), ["1e-6", "1e-5", "1e-4", "1e-3"]);
});

test("no line crosses a gap or a fault, and the cursor finds nothing in a gap", () => {
  const gappy = series([1, 2, null, null, null, null, 3, null, 4], undefined, { faults: [7] });
  const values = (from, to) => pointsIn(gappy, { from, to }).map((point) => point.low);
  assert.deepEqual(values(1010, 1040), [1, 2]);
  assert.deepEqual(values(1030, 1070), [3]);
  assert.equal(pointAt(gappy, 1012, 1).low, 2);
  assert.equal(pointAt(gappy, 1040, 1), null);
  assert.deepEqual(gappy.faults, [{ from: 1070, to: 1080 }]);
});

test("a newer tail replaces the columns that it covers", () => {
  const tail = series([3, 4], [9, 4], { before: [1015, 2] }, 1020);
  const joined = withTail(series([1, 2, 3, null]), tail, { from: 1020, to: 1040 });
  assert.deepEqual(
    joined.points.map(({ time, high }) => [time, high]),
    [
      [1005, 1],
      [1015, 2],
      [1025, 9],
      [1035, 4],
    ],
  );
});

test("a tail leaves what a replay has beyond it", () => {
  const tail = series([7], [7], { before: [1005, 1], after: [1021, 3] }, 1010);
  const joined = withTail(series([1, 2, 3, null], undefined, { faults: [3] }), tail, { from: 1010, to: 1020 });
  assert.deepEqual(
    joined.points.map(({ high }) => high),
    [1, 7, 3, NaN],
  );
  assert.deepEqual(joined.faults, [{ from: 1030, to: 1040 }]);
});

test("a limit spans only its own time, also after a tail has replaced some of it", () => {
  const change = (time_ms, alarm_high) => ({ time_ms, limits: { warn_high: 1, alarm_high } });
  const old = series([1, 2, 3], undefined, { limit_changes: [change(1000, 9)] });
  const tail = series([3, 4], undefined, { limit_changes: [change(1020, 9), change(1030, 5)] }, 1020);
  assert.deepEqual(limitsIn(withTail(old, tail, { from: 1020, to: 1040 }), { from: 1010, to: 1050 }), [
    { key: "warn_high", value: 1, from: 1010, to: 1050 },
    { key: "alarm_high", value: 9, from: 1010, to: 1030 },
    { key: "alarm_high", value: 5, from: 1030, to: 1050 },
  ]);
});

test("a channel's stretches in units that do not convert never share a scale", () => {
  const all = [series([2], [2], { unit: "kg" }, 1010), series([84_000], [84_000], { unit: null })];
  for (const how of ["unit", "apart", "together"]) {
    assert.equal(lanesOf(all, how, { from: 1000, to: 1020 }, []).lanes.length, 2, how);
    assert.equal(lanesOf(all, how, { from: 1010, to: 1020 }, []).lanes.length, 1, how);
  }
});

test("units that agree share a scale, which takes in a spike at once", () => {
  const shown = { from: 1000, to: 1020 };
  const all = [
    ["a", "V"],
    ["b", "A"],
    ["c", "V"],
    ["d", null],
    ["e", null],
  ].map(([name, unit]) => series([1, 2], [1, 2], { name, unit }));
  const names = (how) =>
    lanesOf(all, how, shown, []).lanes.map(({ traces }) => traces.map((it) => it.series.channel.name).join(""));
  assert.deepEqual([names("unit"), names("together")], [["ac", "b", "d", "e"], ["abcde"]]);

  const calm = lanesOf([series([1, 2])], "unit", shown, []).lanes;
  for (const [low, high] of [
    [1, 190],
    [5, 5],
    [0, 0],
    [-1.7e308, 1.7e308],
    [1e-300, 2e-300],
  ]) {
    const [lane] = lanesOf([series([low, low], [low, high])], "unit", shown, calm).lanes;
    assert.ok(lane.low <= low && lane.high >= high && lane.low < lane.high, `${lane.low} to ${lane.high}`);
  }
});

test("zooming keeps the time under the pointer, and running into the present follows it", () => {
  const viewport = new Viewport(
    () => ({ now: NIGHT, last: null }),
    () => {},
  );
  viewport.set({ span: 1000 });
  viewport.zoom(0.1, 0.25);
  assert.deepEqual(viewport.shown, { from: NIGHT - 775, to: NIGHT - 675 });
  viewport.pan(7);
  assert.deepEqual([viewport.view.end, viewport.span], [null, 100]);
});

test("a chattering warning is one line, and never pushes out an alarm", () => {
  const trip = (time_ms, level) => ({ time_ms, level, kind: "trip", channel: "oil" });
  const events = [trip(5, "alarm"), ...[0, 10, 20, 100, 200].map((time) => trip(time, "warning"))];
  const lines = (room) => mostSevere(groupEvents(events, 10), room).map(({ time_ms, count }) => `${time_ms}x${count}`);
  assert.deepEqual(lines(9), ["200x1", "100x1", "5x1", "0x3"]);
  assert.deepEqual(lines(2), ["200x1", "5x1"]);
});
