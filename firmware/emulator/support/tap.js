// Decodes the link's packets as they pass, so that a test can observe the messages.

const CRC_BYTES = 4;

/**
 * Returns a function that takes undamaged bytes, calls `onMessage` for each message in them, and passes them on.
 * @param {(message: Buffer) => void} onMessage
 * @returns {(bytes: Uint8Array) => Uint8Array}
 */
export function tap(onMessage) {
  let packet = [];
  return (bytes) => {
    for (const byte of bytes) {
      if (byte !== 0) packet.push(byte);
      else if (packet.length > 0) {
        onMessage(unstuff(packet).subarray(0, -CRC_BYTES));
        packet = [];
      }
    }
    return bytes;
  };
}

/** @param {Buffer} message */
export const isFrame = (message) => message[1] <= 1;
/** @param {Buffer} message */
export const isConfirmation = (message) => message[1] === 0x81;

/** @param {number[]} packet */
function unstuff(packet) {
  const bytes = [];
  for (let at = 0; at < packet.length; at += packet[at]) {
    bytes.push(...packet.slice(at + 1, at + packet[at]));
    if (packet[at] < 255 && at + packet[at] < packet.length) bytes.push(0);
  }
  return Buffer.from(bytes);
}
