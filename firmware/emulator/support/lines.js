// Emulates the chip's UART and USB serial port at their real speeds.
// Each function returns another that queues bytes for the chip.

import { USBCDC } from "rp2040js";

const UART_STATUS = 0x04;
const UART_DMA_CONTROL = 0x48;
const UART_NANOS_A_BYTE = (10 * 1e9) / 115200;
const USB_OUT_CONTROL = 0x84;
const USB_AVAILABLE = 0x400;
const USB_PACKET = 64;
/** A full-speed bus carries at most 19 packets a millisecond. */
const USB_NANOS_A_PACKET = 1e6 / 19;

/**
 * Returns a function that starts calling `step` at this period, for as long as it returns true.
 * @param {import("./chip.js").Chip} chip
 * @param {number} nanos
 * @param {() => boolean} step
 */
function paced(chip, nanos, step) {
  let running = false;
  const alarm = chip.clock.createAlarm(() => {
    running = step();
    if (running) alarm.schedule(nanos);
  });
  return () => {
    if (!running) alarm.schedule(nanos);
    running = true;
  };
}

/**
 * @param {import("./chip.js").Chip} chip
 * @param {(bytes: Uint8Array) => void} onOutput
 * @returns {(bytes: Iterable<number>) => void}
 */
export function uart(chip, onOutput) {
  const { rp2040 } = chip;
  const [port] = rp2040.uart;
  // rp2040js reads registers that it lacks as all ones, and never lowers the transmit interrupt.
  const read = port.readUint32.bind(port);
  port.readUint32 = (offset) => (offset === UART_STATUS || offset === UART_DMA_CONTROL ? 0 : read(offset));
  port.checkInterrupts = () => rp2040.setInterrupt(port.irq, Boolean(port.interruptStatus & port.interruptMask));

  const [incoming, outgoing] = [[], []];
  const feed = paced(chip, UART_NANOS_A_BYTE, () => {
    const byte = incoming.shift();
    if (port.enabled && Math.abs(port.baudRate / 115200 - 1) < 0.02) port.feedByte(byte);
    return incoming.length > 0;
  });
  const drain = paced(chip, UART_NANOS_A_BYTE, () => {
    onOutput(Uint8Array.of(outgoing.shift()));
    return outgoing.length > 0;
  });
  port.onByte = (byte) => {
    outgoing.push(byte);
    drain();
  };
  return (bytes) => {
    if (incoming.push(...bytes) > 0) feed();
  };
}

/**
 * rp2040js takes an OUT buffer as soon as it is armed. The real controller does so when a packet has come.
 * @param {import("./chip.js").Chip} chip
 * @param {number} endpoint
 * @param {boolean} available
 */
function setAvailable({ rp2040: { usbDPRAMView: memory } }, endpoint, available) {
  const at = USB_OUT_CONTROL + 8 * endpoint;
  memory.setUint32(at, (memory.getUint32(at, true) & ~USB_AVAILABLE) | (available ? USB_AVAILABLE : 0), true);
}

/**
 * A USB port with no host, as on a charger.
 * @param {import("./chip.js").Chip} chip
 */
export function charger(chip) {
  chip.rp2040.usbCtrl.onEndpointRead = (endpoint) => setAvailable(chip, endpoint, true);
}

/**
 * @param {import("./chip.js").Chip} chip
 * @param {(bytes: Uint8Array) => void} onOutput
 * @returns {(bytes: Iterable<number>) => void}
 */
export function usb(chip, onOutput) {
  const controller = chip.rp2040.usbCtrl;
  const host = new USBCDC(controller);
  host.onSerialData = onOutput;

  const incoming = [];
  let armed = false;
  const feed = paced(chip, USB_NANOS_A_PACKET, () => {
    if (!armed || incoming.length === 0) return false;
    armed = false;
    setAvailable(chip, host.outEndpoint, false);
    controller.finishRead(host.outEndpoint, Uint8Array.from(incoming.splice(0, USB_PACKET)));
    return false;
  });
  controller.onEndpointRead = (endpoint) => {
    if (endpoint !== host.outEndpoint) return;
    setAvailable(chip, endpoint, true);
    armed = true;
    feed();
  };
  return (bytes) => {
    incoming.push(...bytes);
    feed();
  };
}
