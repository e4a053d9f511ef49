// Makes sense of a preview's raw bytes: where its frames begin, and which bytes each field takes.

/** What ends a stuffed frame. @type {Record<string, string | undefined>} */
const ENDS = { cobs: "00", slip: "C0" };
const ROW_BYTES = 16;
const LEAST_FRAMES = 4;

/**
 * @param {string} hex
 * @returns {string[]} Two digits for each byte.
 */
export function bytesOf(hex) {
  return (
    hex
      .toUpperCase()
      .replaceAll("0X", "")
      .match(/[\dA-F]{2}/g) ?? []
  );
}

/** @param {string[]} bytes */
export function isText(bytes) {
  return bytes.filter((byte) => !/^([2-7].|0[9AD]|1B|[C-E].)$/.test(byte)).length * 5 <= bytes.length;
}

/**
 * How many bytes a type such as `u16` or `f32[3]` takes.
 * @param {string} type
 */
export function sizeOf(type) {
  const [, bits = 0, count = 1] = /^\s*[uif](\d+)\s*(?:\[\s*(\d+)\s*\])?\s*$/i.exec(type) ?? [];
  return (Number(bits) / 8) * Number(count);
}

/**
 * @param {string[]} bytes
 * @param {string[]} mark
 */
function placesOf(bytes, mark) {
  return [...bytes.keys()].filter((at) => mark.every((byte, index) => bytes[at + index] === byte));
}

/**
 * The distance at which `mark` nearly always comes again, or 0.
 * @param {string[]} bytes
 * @param {string[]} mark
 */
export function periodOf(bytes, mark) {
  const places = placesOf(bytes, mark);
  const isPlace = new Set(places);
  const distances = places.slice(1, 9).flatMap((at, index) => [at - places[index], at - places[0]]);
  const fits = (/** @type {number} */ period) => {
    const frames = Math.floor(bytes.length / period) - 1;
    return frames >= LEAST_FRAMES - 1 && places.filter((at) => isPlace.has(at + period)).length >= 0.9 * frames;
  };
  return distances.sort((a, b) => a - b).find((period) => period > mark.length && fits(period)) ?? 0;
}

/**
 * Two bytes that come at even distances. Of several, the one that looks most made up, as `AA 55` does.
 * @param {string[]} bytes
 */
export function guessSync(bytes) {
  const pairs = [...new Set(bytes.slice(0, 256).map((byte, at) => `${byte} ${bytes[at + 1]}`))];
  const rank = (/** @type {string} */ pair) =>
    2 * (pair.match(/AA|55|A5|5A|7E|EB|90|B5|FE|DE|AD/g)?.length ?? 0) - (pair.match(/00|FF/g)?.length ?? 0);
  return pairs.sort((a, b) => rank(b) - rank(a)).find((pair) => periodOf(bytes, pair.split(" ")) > 0) ?? null;
}

/**
 * Cuts a stream into whole frames, or into even rows while nothing tells them apart.
 * @param {string[]} bytes
 * @param {string[]} sync
 * @param {string} stuffing
 */
export function framesOf(bytes, sync, stuffing) {
  const end = ENDS[stuffing];
  let starts = end ? placesOf(bytes, [end]).map((at) => at + 1) : sync.length > 0 ? placesOf(bytes, sync) : [];
  const period = end || starts.length === 0 ? 0 : periodOf(bytes, sync);
  // The sync may also turn up inside the data.
  if (period > 0)
    starts = starts.filter((at) => [-2, -1, 1, 2].filter((by) => starts.includes(at + by * period)).length >= 2);
  const isFramed = starts.length >= 2;
  if (!isFramed) starts = [...bytes.keys()].filter((at) => at % ROW_BYTES === 0).concat(bytes.length);
  return { frames: starts.slice(1).map((next, index) => bytes.slice(starts[index], next)), isFramed };
}
