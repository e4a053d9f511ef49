//! What a frame costs to rasterise, to encode and to decode.

use std::convert::Infallible;
use std::hint::black_box;
use std::sync::Arc;

use blockgauge::testing::{
    Bench, Config, Look, Memory, Moment, Origin, Reading, Sample, Sink, Style, views,
};
use blockgauge_gauges::Grid;
use blockgauge_gauges::arcade::{Cabinet, HighScores};
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::games::{Buttons, Kind};
use blockgauge_gauges::{raster, wire};
use criterion::Criterion;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;

/// A panel that takes no time, so that only the rasteriser is measured.
struct Panel;

impl OriginDimensions for Panel {
    fn size(&self) -> Size {
        Size::new(320, 200)
    }
}

impl DrawTarget for Panel {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(_, color) in pixels {
            black_box(color);
        }
        Ok(())
    }
}

/// Two frames in a row of twenty moving gauges.
fn gauges() -> [Frame; 2] {
    let mut bench = Bench::new(
        Arc::new(Config::default()),
        jiff::Timestamp::UNIX_EPOCH,
        Memory::default(),
    );
    let names: Vec<String> = (0..20).map(|index| format!("ch{index:02}")).collect();
    let styles: Vec<_> = names.iter().map(|name| (&**name, Style::Bar)).collect();
    let plans = views::paginate(Grid::FULL, &[], &styles, |_| None);
    let mut frame_at = |step: u32| {
        let now = Moment(u64::from(step) * 16_667);
        let mut feed = bench.feed(
            now,
            Origin {
                source: "udp".into(),
                peer: None,
            },
        );
        for (phase, name) in (0..).zip(&names) {
            let reading =
                Reading::Value(50.0 + 35.0 * (f64::from(step) / 19.0 + f64::from(phase)).sin());
            feed.sample(Sample {
                name,
                reading,
                unit: None,
            })
            .expect("room for twenty channels");
        }
        drop(feed);
        views::page(
            views::PageContext {
                plans: &plans,
                blink: false,
                ..views::PageContext::new(&Look::default(), Grid::FULL)
            },
            &bench.gauges(now),
        )
        .0
    };
    // Until the ranges have settled.
    for step in 0..600 {
        frame_at(step);
    }
    [frame_at(600), frame_at(601)]
}

/// Two frames in a row from the middle of a game.
fn game(kind: Kind) -> [Frame; 2] {
    let (mut cabinet, mut scores) = (Cabinet::autopilot(kind, 1), HighScores::default());
    [600, 1].map(|steps| {
        for _ in 0..steps {
            cabinet.step(Buttons::NONE, &mut scores);
        }
        let mut frame = Frame::EMPTY;
        cabinet.draw(&scores, &mut frame);
        frame
    })
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let games = Kind::ALL.map(|kind| (kind.name(), game(kind)));
    for (name, [old, new]) in [("gauges", gauges())].iter().chain(&games) {
        let mut group = criterion.benchmark_group(*name);
        group.bench_function("raster/draw", |bencher| {
            bencher.iter(|| raster::draw(black_box(new), Grid::FULL, &mut Panel))
        });
        group.bench_function("raster/redraw", |bencher| {
            bencher.iter(|| raster::redraw(black_box(old), new, Grid::FULL, &mut Panel))
        });

        // Every frame has the number 0, so one difference can be applied again and again.
        let (header, buffer) = (wire::Header::default(), &mut [0; wire::MAX_MESSAGE]);
        let whole = wire::encode_whole(&header, old, buffer).to_vec();
        let difference = wire::encode_difference(&header, 0, old, new, buffer).to_vec();
        group.bench_function("wire/encode-whole", |bencher| {
            bencher.iter(|| wire::encode_whole(&header, black_box(new), buffer).len())
        });
        group.bench_function("wire/encode-difference", |bencher| {
            bencher.iter(|| wire::encode_difference(&header, 0, black_box(old), new, buffer).len());
        });
        let mut receiver = wire::Receiver::new();
        receiver.apply(&whole).expect("a valid frame");
        for (name, message) in [
            ("wire/apply-whole", whole),
            ("wire/apply-difference", difference),
        ] {
            group.bench_function(name, |bencher| {
                bencher.iter(|| {
                    receiver
                        .apply(black_box(&message))
                        .expect("a valid message")
                })
            });
        }
    }
    criterion.final_summary();
}
