//! Samples the Pico's ADC pins and its temperature sensor.
//!
//! The ADC converts its inputs in round-robin mode and DMA fills a ring buffer, so no sample is missed while the core
//! paints.

use core::sync::atomic::{AtomicU16, Ordering};

use blockgauge_panel::{Bench, Moment};
use embassy_rp::adc::{Adc, Blocking, Channel};
use embassy_rp::pac::dma::vals::{DataSize, TreqSel};
use embassy_rp::peripherals::{ADC, ADC_TEMP_SENSOR, PIN_26, PIN_27, PIN_28};
use embassy_rp::{Peri, clocks, gpio::Pull, pac};
use embassy_time::{Duration, Instant, block_for};

/// Each input's channel, and its number in the ADC.
const INPUTS: [(&str, u8); 4] = [
    ("adc0", 0),
    ("adc1", 1),
    ("adc2", 2),
    ("chip.temp", TEMPERATURE),
];
const TEMPERATURE: u8 = 4;
/// The total sample rate, which the enabled inputs share.
const SAMPLES_A_SECOND: u32 = 1000;
const VOLTS_A_STEP: f64 = 3.3 / 4096.0;
/// The datasheet's sensor gives 0.706 V at 27 °C, and 1.721 mV less for each degree more.
const AT_27_DEGREES: f64 = 0.706;
const DEGREES_A_VOLT: f64 = 1.0 / 0.001721;
const CONVERSION_FAILED: u16 = 0x8000;

const DMA_CHANNEL: u8 = 10;
/// The ring buffer holds a second of samples. After a longer stall the watchdog would have restarted the board.
const RING_SAMPLES: u32 = 1024;
/// A DMA transfer has a finite length, so it is restarted after this many samples, which take 12 days.
const RUN_SAMPLES: u32 = 1 << 30;

/// The ring buffer. It is aligned to its size, because DMA wraps addresses at a power of two.
#[repr(align(2048))]
struct Ring([AtomicU16; RING_SAMPLES as usize]);

static RING: Ring = Ring([const { AtomicU16::new(0) }; RING_SAMPLES as usize]);

/// The ADC with its inputs. It takes DMA channel 10.
pub struct Sensors {
    _adc: Adc<'static, Blocking>,
    _pins: [Option<Channel<'static>>; 4],
    /// The first `count` entries are the enabled inputs, in the ADC's order.
    inputs: [(&'static str, u8); 4],
    count: usize,
    taken: u32,
}

impl Sensors {
    /// Starts sampling the inputs that `bench` names, and leaves the other pins alone. Returns `None` if it names none.
    pub fn new(
        bench: &Bench,
        adc: Peri<'static, ADC>,
        pins: (
            Peri<'static, PIN_26>,
            Peri<'static, PIN_27>,
            Peri<'static, PIN_28>,
        ),
        temperature: Peri<'static, ADC_TEMP_SENSOR>,
    ) -> Option<Self> {
        let wanted = INPUTS.map(|(name, _)| bench.named(name).is_some());
        wanted.contains(&true).then(|| {
            let mut sensors = Self {
                _adc: Adc::new_blocking(adc, Default::default()),
                _pins: [
                    wanted[0].then(|| Channel::new_pin(pins.0, Pull::None)),
                    wanted[1].then(|| Channel::new_pin(pins.1, Pull::None)),
                    wanted[2].then(|| Channel::new_pin(pins.2, Pull::None)),
                    wanted[3].then(|| Channel::new_temp_sensor(temperature)),
                ],
                inputs: INPUTS,
                count: 0,
                taken: 0,
            };
            for (input, _) in INPUTS.into_iter().zip(wanted).filter(|input| input.1) {
                sensors.inputs[sensors.count] = input;
                sensors.count += 1;
            }
            sensors.start();
            sensors
        })
    }

    fn start(&mut self) {
        let (adc, dma) = (pac::ADC, pac::DMA.ch(DMA_CHANNEL.into()));
        adc.cs().modify(|control| control.set_start_many(false));
        // Far longer than a conversion, and than the temperature sensor needs to settle.
        block_for(Duration::from_micros(100));
        while !adc.fcs().read().empty() {
            adc.fifo().read();
        }
        adc.fcs().write(|fifo| {
            fifo.set_en(true);
            fifo.set_err(true);
            fifo.set_dreq_en(true);
            fifo.set_thresh(1);
        });
        let period = clocks::clk_adc_freq() / SAMPLES_A_SECOND;
        adc.div()
            .write(|divider| divider.set_int(period as u16 - 1));

        dma.read_addr().write_value(adc.fifo().as_ptr() as u32);
        dma.write_addr().write_value(RING.0.as_ptr() as u32);
        dma.trans_count().write_value(RUN_SAMPLES);
        dma.ctrl_trig().write(|control| {
            control.set_treq_sel(TreqSel::ADC);
            control.set_data_size(DataSize::SIZE_HALFWORD);
            control.set_incr_write(true);
            control.set_ring_sel(true);
            control.set_ring_size(size_of::<Ring>().ilog2() as u8);
            control.set_chain_to(DMA_CHANNEL);
            control.set_irq_quiet(true);
            control.set_en(true);
        });
        let inputs = &self.inputs[..self.count];
        adc.cs().modify(|control| {
            control.set_ainsel(inputs[0].1);
            control.set_rrobin(inputs.iter().fold(0, |all, input| all | 1 << input.1));
            control.set_start_many(true);
        });
        self.taken = 0;
    }

    /// Calls `take` with the channel, value, unit and time of each new sample.
    pub(crate) fn drain(&mut self, take: &mut dyn FnMut(&str, f64, &str, Moment)) {
        let made = RUN_SAMPLES - pac::DMA.ch(DMA_CHANNEL.into()).trans_count().read();
        let now = Instant::now().as_micros();
        for number in self.taken.max(made.saturating_sub(RING_SAMPLES))..made {
            let raw = RING.0[(number % RING_SAMPLES) as usize].load(Ordering::Acquire);
            // The converter failed to decide, which says nothing about the sensor. The datasheet says to discard it.
            if raw & CONVERSION_FAILED != 0 {
                continue;
            }
            let volts = f64::from(raw) * VOLTS_A_STEP;
            let age = (made - 1 - number) * (1_000_000 / SAMPLES_A_SECOND);
            let at = Moment(now.saturating_sub(age.into()));
            match self.inputs[number as usize % self.count] {
                (name, TEMPERATURE) => take(
                    name,
                    27.0 - (volts - AT_27_DEGREES) * DEGREES_A_VOLT,
                    "°C",
                    at,
                ),
                (name, _) => take(name, volts, "V", at),
            }
        }
        self.taken = made;
        if made == RUN_SAMPLES {
            self.start();
        }
    }
}
