//! The Pico's two serial connections: USB CDC and a UART.

use blockgauge_panel::Port;
use embassy_executor::InterruptExecutor;
use embassy_futures::join::join;
use embassy_rp::interrupt::{InterruptExt, Priority};
use embassy_rp::peripherals::{PIN_0, PIN_1, UART0, USB};
use embassy_rp::{Peri, bind_interrupts, interrupt, pac, uart, usb};
use embassy_usb::class::cdc_acm::{CdcAcmClass, State};

/// The identity that pid.codes keeps for private use.
const USB_ID: (u16, u16) = (0x1209, 0x0001);
const USB_PACKET: usize = 64;
/// Holds over a third of a second of input at 115200 baud, which is many times the longest repaint.
const UART_BUFFER: usize = 4096;

bind_interrupts!(struct Interrupts {
    USBCTRL_IRQ => usb::InterruptHandler<USB>;
    UART0_IRQ => uart::BufferedInterruptHandler<UART0>;
});

static USB_EXECUTOR: InterruptExecutor = InterruptExecutor::new();

#[allow(unsafe_code)]
#[interrupt]
unsafe fn SWI_IRQ_0() {
    // SAFETY: This is the executor's own interrupt, which stays masked until `start` has set the executor up.
    unsafe { USB_EXECUTOR.on_interrupt() }
}

/// Starts serving `port` as a USB serial device, in an interrupt.
///
/// A host may use the new address 2 ms after SET_ADDRESS, and painting blocks the main task for 20 ms.
pub fn start_usb(usb: Peri<'static, USB>, port: &'static Port) {
    // The lowest priority, so that the UART's and the timer's handlers are not delayed.
    interrupt::SWI_IRQ_0.set_priority(Priority::P3);
    let task = serve_usb(usb, port).expect("it is started only once");
    USB_EXECUTOR.start(interrupt::SWI_IRQ_0).spawn(task);
}

#[embassy_executor::task]
async fn serve_usb(usb: Peri<'static, USB>, port: &'static Port) {
    let mut config = embassy_usb::Config::new(USB_ID.0, USB_ID.1);
    config.manufacturer = Some("Blockgauge");
    config.product = Some("Blockgauge LCD");
    config.max_power = 200;
    let (mut descriptors, mut bos, mut control) = ([0; 128], [0; 32], [0; 64]);
    let mut packet = [0; USB_PACKET];
    let mut state = State::new();
    let driver = usb::Driver::new(usb, Interrupts);
    let mut builder = embassy_usb::Builder::new(
        driver,
        config,
        &mut descriptors,
        &mut bos,
        &mut [],
        &mut control,
    );
    let (writer, reader) = CdcAcmClass::new(&mut builder, &mut state, USB_PACKET as u16).split();
    let mut device = builder.build();
    join(
        device.run(),
        port.serve(reader.into_buffered(&mut packet), writer),
    )
    .await;
}

/// Serves `port` on the UART, 8N1.
pub async fn serve_uart(
    uart: Peri<'static, UART0>,
    tx: Peri<'static, PIN_0>,
    rx: Peri<'static, PIN_1>,
    port: &Port,
) {
    let mut config = uart::Config::default();
    config.baudrate = crate::BENCH.baud;
    let (mut sending, mut received) = ([0; 64], [0; UART_BUFFER]);
    let uart = uart::BufferedUart::new(
        uart,
        tx,
        rx,
        Interrupts,
        &mut sending,
        &mut received,
        config,
    );
    // Pull the receive pin up, so that it rests at the idle level when nothing is connected.
    pac::PADS_BANK0.gpio(1).modify(|pad| {
        pad.set_pde(false);
        pad.set_pue(true);
    });
    let (writer, reader) = uart.split();
    port.serve(reader, writer).await;
}
