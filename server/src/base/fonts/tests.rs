use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::testcard;

use super::*;

fn built_in() -> [Glyph; 256] {
    let mut frame = Frame::EMPTY;
    testcard::draw(&mut frame, Grid::FULL);
    frame.charset
}

fn applied(bytes: &[u8]) -> [Glyph; 256] {
    let mut charset = built_in();
    Font::parse(bytes).unwrap().apply(&mut charset);
    charset
}

/// Each glyph starts with `mark` and its screen code. With `graphics`, codes from 64 on touch every edge.
fn c64_set(mark: u8, graphics: bool) -> Vec<u8> {
    let last_row = |code| if graphics && code >= 64 { 0xff } else { 0 };
    (0..=u8::MAX)
        .flat_map(|code| [mark, code, 0, 0, 0, 0, 0, last_row(code)])
        .collect()
}

fn sheet(side: u32, color: png::ColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(color);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(pixels)
        .unwrap();
    file
}

#[test]
fn a_c64_set_of_each_size_gives_letters_digits_and_punctuation() {
    let (capitals, mixed) = (c64_set(1, true), c64_set(2, false));
    let both = [capitals.clone(), mixed.clone()].concat();
    for (set, mark, capital_a) in [(capitals, 1, 1), (mixed, 2, 65), (both, 2, 65)] {
        for load_address in [&[][..], &[0x00, 0x38]] {
            let charset = applied(&[load_address, &set].concat());
            for (character, screen_code) in [
                ('A', capital_a),
                ('a', 1),
                ('z', 26),
                ('@', 0),
                (']', 29),
                ('7', 55),
                ('!', 33),
            ] {
                assert_eq!(
                    charset[character as usize][..2],
                    [mark, screen_code],
                    "{character}"
                );
            }
            for untouched in [0, usize::from(BLANK), usize::from(b'_')]
                .into_iter()
                .chain(127..256)
            {
                assert_eq!(charset[untouched], built_in()[untouched]);
            }
        }
    }
}

#[test]
fn an_exported_sheet_reads_back_however_it_is_coloured_and_an_edit_shows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("font.png");
    export(&path).unwrap();
    let file = std::fs::read(&path).unwrap();
    let mut blank = [[0; CELL]; 256];
    Font::load(&path).unwrap().apply(&mut blank);
    assert_eq!(blank[32..127], built_in()[32..127]);

    let mut grey = vec![0; SHEET * SHEET];
    png::Decoder::new(Cursor::new(file))
        .read_info()
        .unwrap()
        .next_frame(&mut grey)
        .unwrap();
    let mut expected = built_in();
    for code in [b'A', font::code('°').unwrap()] {
        grey[sheet_index(code, 7, 7)] = u8::MAX;
        expected[usize::from(code)][7] |= 1;
    }
    grey[sheet_index(128, 0, 0)] = 0;
    let inverted: Vec<u8> = grey.iter().flat_map(|&pixel| [!pixel; 3]).collect();
    let black_on_clear: Vec<u8> = grey.iter().flat_map(|&pixel| [0, 0, 0, pixel]).collect();
    for (color, pixels) in [
        (png::ColorType::Grayscale, grey),
        (png::ColorType::Rgb, inverted),
        (png::ColorType::Rgba, black_on_clear),
    ] {
        assert_eq!(applied(&sheet(128, color, &pixels)), expected, "{color:?}");
    }
}

#[test]
fn a_games_own_glyphs_below_the_space_are_left_alone() {
    let mut charset = [[0xaa; CELL]; 256];
    Font {
        glyphs: vec![(0, [1; CELL]), (b'A', [1; CELL])],
    }
    .apply(&mut charset);
    assert_eq!((charset[0], charset[65]), ([0xaa; CELL], [1; CELL]));
}

#[test]
fn a_wrong_file_is_named_with_the_right_sizes() {
    let small = sheet(64, png::ColorType::Grayscale, &[0; 64 * 64]);
    for (bytes, fault) in [
        (&[0; 1000][..], "has 1000 bytes"),
        (&small, "has 64 x 64 pixels"),
    ] {
        let error = Font::parse(bytes).unwrap_err();
        assert!(
            [fault, "2048 or 4096", "128 x 128"]
                .iter()
                .all(|part| error.contains(part)),
            "{error}"
        );
    }
    assert!(Font::parse(&small[..20]).unwrap_err().contains("damaged"));
    assert!(
        Font::load(Path::new("no/such.font"))
            .unwrap_err()
            .starts_with("the font no/such.font cannot be read")
    );
}
