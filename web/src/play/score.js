// Every sound of the games, as notes for the synthesiser.

import { pitch } from "./synth.js";

/** @import { Note } from "./synth.js" */

/** The bits of a frame's `sounds`. */
export const BITS = { shot: 1, explosion: 2, bell: 4, hit: 8, march: 16, thrust: 32, bonus: 64, tune: 128 };

/**
 * The sounds that play once for each event. A sound with several variants cycles through them.
 * @type {[bit: number, variants: Note[][]][]}
 */
export const EFFECTS = [
  [BITS.shot, [[{ wave: "pulse", hertz: 1500, slide: 0.2, seconds: 0.14, volume: 0.14 }]]],
  [
    BITS.explosion,
    [
      [
        { wave: "noise", hertz: 5000, slide: 0.06, seconds: 1.1, volume: 0.4, fade: 1.5 },
        { wave: "triangle", hertz: 130, slide: 0.25, seconds: 0.6, volume: 0.3 },
      ],
    ],
  ],
  // A bell's overtones are inharmonic, and the high ones decay first.
  [
    BITS.bell,
    [
      [1, 2.76, 5.4].map((ratio) => ({
        wave: "sine",
        hertz: 784 * ratio,
        seconds: 1.4 / ratio,
        volume: 0.24 / ratio,
        fade: 3,
      })),
    ],
  ],
  [
    BITS.hit,
    [
      [
        { wave: "noise", hertz: 9000, slide: 0.15, seconds: 0.24, volume: 0.22, fade: 2 },
        { wave: "square", hertz: 320, slide: 0.3, seconds: 0.12, volume: 0.08 },
      ],
    ],
  ],
  [
    BITS.march,
    ["D3", "A2", "C3", "A2", "F3", "A2"].map((name) => [
      { wave: "square", hertz: pitch(name), seconds: 0.1, volume: 0.1 },
    ]),
  ],
  [
    BITS.bonus,
    ["E6", "B5"].map((name) => [{ wave: "triangle", hertz: pitch(name), slide: 1.12, seconds: 0.16, volume: 0.08 }]),
  ],
];

/** Loops while a thruster burns. @type {Note[]} */
export const RUMBLE = [
  { wave: "noise", hertz: 700, seconds: 2, volume: 0.2, fade: 0 },
  { wave: "noise", hertz: 4100, seconds: 2, volume: 0.05, fade: 0 },
];

const EIGHTH_S = 0.2;
/** Each bar of the title tune: its bass note, and eight eighths of melody in which `-` holds the note before. */
const BARS = [
  ["A", "A4 -  E5 A5 G5 E5 -   D5"],
  ["F", "C5 -  F5 A5 G5 F5 -   C5"],
  ["C", "E5 -  G5 C6 B5 G5 -   E5"],
  ["G", "D5 -  B4 D5 G5 -  -   - "],
  ["A", "A4 -  E5 A5 B5 C6 -   B5"],
  ["F", "A5 -  F5 A5 C6 D6 -   C6"],
  ["G", "B5 -  G5 D5 G5 B5 -   A5"],
  ["E", "G#5 - E5 -  B4 -  G#4 - "],
];

/**
 * Space 94's title tune, which loops.
 * @type {Note[]}
 */
export const TUNE = BARS.flatMap(([root, melody], bar) =>
  melody
    .trim()
    .split(/ +/)
    .flatMap((name, eighth, names) => {
      const start = (8 * bar + eighth) * EIGHTH_S;
      /** @type {Note[]} */
      const notes = [
        {
          wave: "triangle",
          hertz: pitch(`${root}${2 + (eighth % 2)}`),
          start,
          seconds: EIGHTH_S,
          volume: 0.18,
          fade: 0.6,
        },
        eighth % 4 === 2
          ? { wave: "noise", hertz: 6000, slide: 0.5, start, seconds: 0.12, volume: 0.09, fade: 2 }
          : { wave: "noise", hertz: 20000, start, seconds: 0.03, volume: 0.04 },
      ];
      if (name === "-") return notes;
      const eighths = 1 + [...names.slice(eighth + 1), ""].findIndex((next) => next !== "-");
      // A second, slightly detuned voice gives a chorus effect.
      for (const detune of [1, 1.004]) {
        notes.push({
          wave: "pulse",
          hertz: pitch(name) * detune,
          start,
          seconds: eighths * EIGHTH_S,
          volume: 0.06,
          fade: 0.5,
        });
      }
      return notes;
    }),
);
