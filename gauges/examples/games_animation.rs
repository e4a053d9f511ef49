//! Films the three autopilots side by side, as an animated PNG:
//!
//! ```sh
//! cargo run -p blockgauge-gauges --example games_animation -- docs/images/games.png
//! ```

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use blockgauge_gauges::arcade::{Cabinet, HighScores, STEPS_PER_SECOND};
use blockgauge_gauges::frame::{Frame, HOST_ROW, Rgb, TEXT};
use blockgauge_gauges::games::{Buttons, Kind};
use blockgauge_gauges::{frame, raster, text};

/// Each game's seed, and the steps that it has run before the film starts.
const TAKES: [(Kind, u64, u32); 3] = [
    (Kind::Invaders, 1, 420),
    (Kind::Lander, 1, 120),
    (Kind::Space94, 1, 4_330),
];
const STEPS_PER_PICTURE: u32 = 3;
const PICTURES: u32 = 140;
const BORDER: usize = 4;
const PANEL: usize = frame::WIDTH + 2 * BORDER;
const WIDTH: usize = PANEL * TAKES.len();
const HEIGHT: usize = frame::HEIGHT + 2 * BORDER;
/// The index of a pixel that stays as it was in the picture before.
const UNCHANGED: u8 = 0;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("name the PNG file to write")?;
    let mut cabinets = TAKES.map(|(kind, seed, steps)| {
        let mut cabinet = Cabinet::autopilot(kind, seed);
        run(&mut cabinet, steps);
        cabinet
    });
    let mut palette = vec![[0; 3]];
    let pictures: Vec<_> = (0..PICTURES)
        .map(|_| index(&film(&mut cabinets), &mut palette))
        .collect();

    let mut encoder = png::Encoder::new(
        BufWriter::new(File::create(path)?),
        WIDTH as u32,
        HEIGHT as u32,
    );
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_trns([0].as_slice());
    encoder.set_compression(png::Compression::High);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_animated(PICTURES, 0)?;
    encoder.set_frame_delay(STEPS_PER_PICTURE as u16, STEPS_PER_SECOND as u16)?;
    encoder.set_blend_op(png::BlendOp::Over)?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pictures[0])?;
    for pair in pictures.windows(2) {
        let change = |(old, new): (&u8, &u8)| if old == new { UNCHANGED } else { *new };
        writer.write_image_data(&pair[0].iter().zip(&pair[1]).map(change).collect::<Vec<_>>())?;
    }
    Ok(writer.finish()?)
}

fn run(cabinet: &mut Cabinet, steps: u32) {
    for _ in 0..steps {
        cabinet.step(Buttons::NONE, &mut HighScores::default());
    }
}

/// Runs the games on to the next picture, and paints it.
fn film(cabinets: &mut [Cabinet]) -> Vec<Rgb> {
    let mut canvas = vec![[0; 3]; WIDTH * HEIGHT];
    for (cabinet, left) in cabinets.iter_mut().zip((0..).step_by(PANEL)) {
        run(cabinet, STEPS_PER_PICTURE);
        let mut frame = Frame::EMPTY;
        cabinet.draw(&HighScores::default(), &mut frame);
        text::write_centered(&mut frame, HOST_ROW, cabinet.kind().title(), TEXT);
        for line in canvas.chunks_mut(WIDTH) {
            line[left..][..PANEL].fill(frame.palette[usize::from(frame.background)]);
        }
        let plot = |x, y, color| canvas[WIDTH * (BORDER + y) + left + BORDER + x] = color;
        let Ok(()) = raster::draw(
            &frame,
            blockgauge_gauges::Grid::FULL,
            &mut raster::Plot(plot),
        );
    }
    canvas
}

/// The canvas as indexes into `palette`, which gains the colours that it lacks.
fn index(canvas: &[Rgb], palette: &mut Vec<Rgb>) -> Vec<u8> {
    let mut indexes = Vec::with_capacity(canvas.len());
    for run in canvas.chunk_by(Rgb::eq) {
        let known = (1..palette.len()).find(|index| palette[*index] == run[0]);
        let index = known.unwrap_or_else(|| {
            palette.push(run[0]);
            palette.len() - 1
        });
        indexes.resize(indexes.len() + run.len(), index as u8);
    }
    indexes
}
