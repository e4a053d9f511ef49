//! The parts of a Pico that do not depend on the panel: buttons, serial ports, sensors, buzzer and watchdog.

use blockgauge_panel::{Buttons, Hardware, Moment, Panel, Port};
use embassy_futures::join::join;
use embassy_rp::gpio::{AnyPin, Input, Level, Output, Pull};
use embassy_rp::i2c::{Blocking, I2c};
use embassy_rp::peripherals::{I2C0, PIN_0, PIN_1, UART0, USB, WATCHDOG};
use embassy_rp::{Peri, pac, watchdog::Watchdog};
use embassy_time::Duration;
use embedded_graphics::{pixelcolor::Rgb888, prelude::DrawTarget};
use static_cell::{ConstStaticCell, StaticCell};

use crate::{BENCH, Lcd, Sensors, lcd, oled, ports};

const WATCHDOG_AFTER: Duration = Duration::from_secs(1);
/// The most channels that the board's own gauges can have.
const CHANNELS: usize = 32;

static PANEL: ConstStaticCell<Panel<2, CHANNELS>> = ConstStaticCell::new(Panel::off(&BENCH));
static PORTS: StaticCell<[Port; 2]> = StaticCell::new();

/// The UART, with its transmit and receive pins.
type Uart = (
    Peri<'static, UART0>,
    Peri<'static, PIN_0>,
    Peri<'static, PIN_1>,
);

/// A Pico with `CONTACTS` buttons. [`pico!`](crate::pico) makes one.
pub struct Pico<const CONTACTS: usize> {
    usb: Peri<'static, USB>,
    uart: Uart,
    hardware: PicoHardware<CONTACTS>,
}

struct PicoHardware<const CONTACTS: usize> {
    contacts: [(Buttons, Input<'static>); CONTACTS],
    watchdog: Watchdog,
    /// An LCD's bus and backlight.
    lcd: Option<(pac::spi::Spi, Output<'static>)>,
    sensors: Option<Sensors>,
    buzzer: Output<'static>,
}

/// Takes a [`Pico`] out of embassy's peripherals, with the pins of its buttons: `pico!(p, LEFT: PIN_2, FIRE: PIN_3)`.
#[macro_export]
macro_rules! pico {
    ($p:ident, $($button:ident: $pin:ident),*) => {
        $crate::Pico::new(
            [$(($crate::Buttons::$button, $p.$pin.into())),*],
            $p.USB,
            ($p.UART0, $p.PIN_0, $p.PIN_1),
            $p.WATCHDOG,
            $p.PIN_22.into(),
            $crate::Sensors::new(
                &$crate::BENCH,
                $p.ADC,
                ($p.PIN_26, $p.PIN_27, $p.PIN_28),
                $p.ADC_TEMP_SENSOR,
            ),
        )
    };
}

impl<const CONTACTS: usize> Pico<CONTACTS> {
    /// Takes the peripherals, and starts the watchdog. Each contact closes to ground, and several may be the same
    /// button.
    /// The `buzzer` pin is high while a buzzer should sound.
    pub fn new(
        contacts: [(Buttons, Peri<'static, AnyPin>); CONTACTS],
        usb: Peri<'static, USB>,
        uart: Uart,
        watchdog: Peri<'static, WATCHDOG>,
        buzzer: Peri<'static, AnyPin>,
        sensors: Option<Sensors>,
    ) -> Self {
        let mut hardware = PicoHardware {
            contacts: contacts.map(|(button, pin)| (button, Input::new(pin, Pull::Up))),
            watchdog: Watchdog::new(watchdog),
            lcd: None,
            sensors,
            buzzer: Output::new(buzzer, Level::Low),
        };
        hardware.watchdog.start(WATCHDOG_AFTER);
        Self {
            usb,
            uart,
            hardware,
        }
    }

    /// Runs for ever, on an ST7789.
    pub async fn run_on_lcd(mut self, lcd: Lcd) {
        self.hardware.lcd = Some((lcd.bus.registers, Output::new(lcd.backlight, Level::Low)));
        let mut display = lcd::LcdTarget::start(lcd.glass, lcd.bus, lcd.reset).await;
        self.run(&mut display).await;
    }

    /// Runs for ever, on an SSD1306 of 128 × 64.
    pub async fn run_on_oled(self, bus: I2c<'static, I2C0, Blocking>) {
        // The pull-ups need a moment before the buttons are read, and the panel before it listens.
        embassy_time::Timer::after_millis(100).await;
        self.run(&mut oled::OledTarget::new(bus)).await;
    }

    async fn run(mut self, display: &mut impl DrawTarget<Color: From<Rgb888>>) {
        let ports = &*PORTS.init_with(Default::default);
        let (uart, tx, rx) = self.uart;
        ports::start_usb(self.usb, &ports[0]);
        join(
            ports::serve_uart(uart, tx, rx, &ports[1]),
            blockgauge_panel::run_with(PANEL.take(), display, ports, &mut self.hardware),
        )
        .await;
    }
}

impl<const CONTACTS: usize> Hardware for PicoHardware<CONTACTS> {
    fn buttons(&mut self) -> Buttons {
        let closed = self.contacts.iter().filter(|contact| contact.1.is_low());
        closed.fold(Buttons::NONE, |held, contact| held | contact.0)
    }

    fn still_running(&mut self) {
        if let Some((bus, backlight)) = &mut self.lcd {
            lcd::finish(*bus);
            // The backlight stays off until the first picture is painted, since the panel powers up full of noise.
            backlight.set_high();
        }
        self.watchdog.feed(WATCHDOG_AFTER);
    }

    fn samples(&mut self, take: &mut dyn FnMut(&str, f64, &str, Moment)) {
        if let Some(sensors) = &mut self.sensors {
            sensors.drain(take);
        }
    }

    fn buzz(&mut self, is_on: bool) {
        self.buzzer.set_level(is_on.into());
    }

    /// Keeps feeding the watchdog: a restart would not bring a loose panel back, and would lose the alarms.
    fn display_failed(&mut self) {
        self.watchdog.feed(WATCHDOG_AFTER);
    }
}
