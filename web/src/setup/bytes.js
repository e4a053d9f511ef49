// Analyses a preview's raw bytes, to find where binary frames begin and how many bytes each field takes.

/** The delimiter byte of each byte-stuffing scheme. @type {Record<string, string | undefined>} */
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

/**
 * Whether at least four fifths of the bytes look like text.
 * @param {string[]} bytes
 */
export function isText(bytes) {
  return bytes.filter((byte) => !/^([2-7].|0[9AD]|1B|[C-E].)$/.test(byte)).length * 5 <= bytes.length;
}

/**
 * Returns the size in bytes of a type such as `u16` or `f32[3]`.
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
function offsetsOf(bytes, mark) {
  return [...bytes.keys()].filter((at) => mark.every((byte, index) => bytes[at + index] === byte));
}

/**
 * Returns the period at which `mark` repeats in at least 90% of frames, or 0 if there is none.
 * @param {string[]} bytes
 * @param {string[]} mark
 */
export function periodOf(bytes, mark) {
  const offsets = offsetsOf(bytes, mark);
  const isOffset = new Set(offsets);
  const distances = offsets.slice(1, 9).flatMap((at, index) => [at - offsets[index], at - offsets[0]]);
  const fits = (/** @type {number} */ period) => {
    const frames = Math.floor(bytes.length / period) - 1;
    return frames >= LEAST_FRAMES - 1 && offsets.filter((at) => isOffset.has(at + period)).length >= 0.9 * frames;
  };
  return distances.sort((a, b) => a - b).find((period) => period > mark.length && fits(period)) ?? 0;
}

/**
 * Guesses the sync word: a pair of bytes that repeats periodically. Conventional values such as `AA 55` are preferred.
 * @param {string[]} bytes
 */
export function guessSync(bytes) {
  const pairs = [...new Set(bytes.slice(0, 256).map((byte, at) => `${byte} ${bytes[at + 1]}`))];
  const rank = (/** @type {string} */ pair) =>
    2 * (pair.match(/AA|55|A5|5A|7E|EB|90|B5|FE|DE|AD/g)?.length ?? 0) - (pair.match(/00|FF/g)?.length ?? 0);
  return pairs.sort((a, b) => rank(b) - rank(a)).find((pair) => periodOf(bytes, pair.split(" ")) > 0) ?? null;
}

/**
 * Splits a stream into frames, or into rows of equal length if no frame boundaries can be found.
 * @param {string[]} bytes
 * @param {string[]} sync
 * @param {string} stuffing
 */
export function framesOf(bytes, sync, stuffing) {
  const end = ENDS[stuffing];
  let starts = end ? offsetsOf(bytes, [end]).map((at) => at + 1) : sync.length > 0 ? offsetsOf(bytes, sync) : [];
  const period = end || starts.length === 0 ? 0 : periodOf(bytes, sync);
  // The sync word may also occur inside the data, so keep only the occurrences that fit the period.
  if (period > 0)
    starts = starts.filter((at) => [-2, -1, 1, 2].filter((by) => starts.includes(at + by * period)).length >= 2);
  const isFramed = starts.length >= 2;
  if (!isFramed) starts = [...bytes.keys()].filter((at) => at % ROW_BYTES === 0).concat(bytes.length);
  return { frames: starts.slice(1).map((next, index) => bytes.slice(starts[index], next)), isFramed };
}
