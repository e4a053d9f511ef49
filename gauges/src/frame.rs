//! The frame: one whole picture, as character cells, a character set, a palette, sprites and a fine scroll.
//!
//! Everything that draws writes to a [`Frame`], and everything that displays or transmits reads one. It has a fixed
//! size, so it needs no allocator. A *scene* is whatever fills a frame: a page of gauges, a game or the test card.

/// Cells in a row.
pub const COLUMNS: usize = 40;
/// Rows of cells.
pub const ROWS: usize = 25;
/// Cells on the screen.
pub const CELLS: usize = COLUMNS * ROWS;
/// A cell's width and height in pixels.
pub const CELL: usize = 8;
/// The screen's width in pixels.
pub const WIDTH: usize = COLUMNS * CELL;
/// The screen's height in pixels.
pub const HEIGHT: usize = ROWS * CELL;
/// The bottom row, where the host (the daemon or the board) shows status and alarms over any scene. Sprites and
/// scrolling are clipped above it.
pub const HOST_ROW: usize = ROWS - 1;
/// Sprites in a frame.
pub const SPRITES: usize = 8;
/// A sprite's width in pixels.
pub const SPRITE_WIDTH: usize = 24;
/// A sprite's height in pixels.
pub const SPRITE_HEIGHT: usize = 21;

/// The code of the empty cell. Every scene keeps printable ASCII at its own codes.
pub const BLANK: u8 = b' ';
/// The palette index of plain text, in every scene.
pub const TEXT: u8 = 1;
/// The palette index of alarms, in every scene.
pub const RED: u8 = 2;
/// The palette index of warnings, in every scene.
pub const AMBER: u8 = 7;

/// Eight pixel rows from the top; bit 7 is the leftmost pixel.
pub type Glyph = [u8; CELL];
/// Red, green and blue.
pub type Rgb = [u8; 3];
/// A sprite's pixel rows from the top, three bytes each; bit 7 of the first is the leftmost pixel.
pub type SpriteBitmap = [[u8; SPRITE_WIDTH / 8]; SPRITE_HEIGHT];

/// A one-colour picture at any pixel position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sprite {
    /// The left edge, which may be off the screen.
    pub x: i16,
    /// The top edge, which may be off the screen.
    pub y: i16,
    /// The palette index of its set pixels.
    pub color: u8,
    /// Whether the cells' foreground hides it.
    pub behind: bool,
    /// Its pixels.
    pub bitmap: SpriteBitmap,
}

/// Moves a range of rows down by part of a cell.
///
/// The strip that this uncovers shows the background, and what passes the range's end is cut off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scroll {
    /// The first row that moves.
    pub first_row: u8,
    /// The row after the last that moves.
    pub end_row: u8,
    /// Pixels, 0 to 7.
    pub offset: u8,
}

/// Everything that decides the screen's pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Each cell's glyph, at `COLUMNS * row + column`.
    pub codes: [u8; CELLS],
    /// Each cell's palette index, 0 to 15.
    pub colors: [u8; CELLS],
    /// The glyph of each code.
    pub charset: [Glyph; 256],
    /// The colour of each palette index.
    pub palette: [Rgb; 16],
    /// The palette index of clear pixels.
    pub background: u8,
    /// Whether cells whose colour has bit 3 set are multicolour: each pair of bits in the glyph then selects one of
    /// four colours for two pixels.
    pub multicolor: bool,
    /// The palette indexes of the pairs `01` and `10`.
    pub shared_colors: [u8; 2],
    /// The sprites. One with a lower index is in front.
    pub sprites: [Option<Sprite>; SPRITES],
    /// The fine scroll.
    pub scroll: Scroll,
}

impl Frame {
    /// A black screen of blank cells, with no glyph defined.
    pub const EMPTY: Self = Self {
        codes: [BLANK; CELLS],
        colors: [0; CELLS],
        charset: [[0; CELL]; 256],
        palette: [[0; 3]; 16],
        background: 0,
        multicolor: false,
        shared_colors: [0; 2],
        sprites: [None; SPRITES],
        scroll: Scroll {
            first_row: 0,
            end_row: 0,
            offset: 0,
        },
    };

    /// Resets the frame to [`Self::EMPTY`], without storing a copy of that constant in flash.
    pub(crate) fn clear(&mut self) {
        self.codes.fill(BLANK);
        self.colors.fill(0);
        self.charset.fill([0; CELL]);
        self.palette.fill([0; 3]);
        self.sprites.fill(None);
        (self.background, self.multicolor, self.shared_colors) = (0, false, [0; 2]);
        self.scroll = Scroll::default();
    }

    /// Returns the colour of clear pixels.
    pub fn background_color(&self) -> Rgb {
        self.palette[usize::from(self.background & 0x0f)]
    }

    /// Writes one cell. A position off the screen is ignored.
    pub fn put(&mut self, column: usize, row: usize, code: u8, color: u8) {
        if column < COLUMNS && row < ROWS {
            self.codes[COLUMNS * row + column] = code;
            self.colors[COLUMNS * row + column] = color & 0x0f;
        }
    }
}

impl Default for Frame {
    fn default() -> Self {
        Self::EMPTY
    }
}
