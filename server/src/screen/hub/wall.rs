//! A viewer's wall: one tile for each page that it shows.
//!
//! Each tile is an ordinary stream of the hub, so a page is drawn once however many walls show it.

use std::sync::Arc;

use blockgauge_gauges::Grid;
use futures_util::future::select_all;
use serde::Serialize;
use ts_rs::TS;

use super::painter::{Painter, ViewKey};
use super::picture::{AlarmStatus, Picture};
use super::streams::{LONGEST_AWAITED, Pictures, Streams};
use crate::base::view::{Audience, View};

/// The most tiles on a wall. A 4K display shows this many at one and a half times their size.
pub(crate) const MAX_TILES: usize = 64;

/// The pages that a viewer has named for its wall. No names means every page.
#[derive(Clone, Debug, Default)]
pub(crate) struct WallPages(Vec<String>);

impl WallPages {
    /// Parses names that are separated by commas.
    pub fn parse(list: &str) -> Result<Self, String> {
        let names = list.split(',').map(str::trim);
        let names = Vec::from_iter(names.filter(|name| !name.is_empty()).map(str::to_owned));
        if names.len() > MAX_TILES {
            Err(format!("a wall has at most {MAX_TILES} pages"))
        } else if names.iter().any(|name| name.len() > LONGEST_AWAITED) {
            Err(format!("no page's name is over {LONGEST_AWAITED} bytes"))
        } else {
            Ok(Self(names))
        }
    }

    /// Returns the screens to show, in order. A named page brings its continuations `NAME-2` and so on, and one that
    /// does not exist keeps its place.
    fn screens(&self, painter: &mut Painter) -> Vec<String> {
        let layouts = &mut painter.overview.layouts;
        let layout = layouts.of(Grid::FULL);
        if self.0.is_empty() {
            return layout.names.to_vec();
        }
        let config = painter.live.read(|bench, _| bench.config().clone());
        let mut screens = Vec::new();
        for name in &self.0 {
            let name = layouts.successor(name, Grid::FULL).unwrap_or(name.clone());
            let is_continuation = |screen: &&String| {
                screen
                    .rsplit_once('-')
                    .is_some_and(|(first, _)| first == name)
                    && config.pages.iter().all(|page| page.name != **screen)
            };
            let after = layout
                .index_of(&name)
                .map(|index| &layout.names[index + 1..]);
            let continuations = after.into_iter().flatten().take_while(is_continuation);
            for screen in [&name].into_iter().chain(continuations.take(MAX_TILES)) {
                if !screens.contains(screen) {
                    screens.push(screen.clone());
                }
            }
        }
        screens
    }
}

/// The JSON message that lists a wall's tiles.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub(crate) struct WallStatus {
    pub tiles: Vec<TileStatus>,
    /// How many more pages there are than tiles.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub(crate) struct TileStatus {
    pub page: Arc<str>,
    /// The alarms of the channels on this page.
    pub alarms: AlarmStatus,
}

struct Tile {
    page: Arc<str>,
    pictures: Pictures,
}

/// The tiles that one viewer watches.
pub(super) struct Wall {
    /// The bench's pages when the tiles were chosen.
    pages: Arc<[String]>,
    tiles: Vec<Tile>,
    left_out: usize,
}

impl Wall {
    /// Subscribes to the tiles for `wanted`. `pages` are the bench's pages as the viewer knows them.
    pub fn new(
        streams: &mut Streams,
        wanted: &WallPages,
        pages: Arc<[String]>,
        audience: Audience,
    ) -> Self {
        let screens = wanted.screens(&mut streams.painter);
        let mut tiles = Vec::new();
        for page in screens.iter().take(MAX_TILES) {
            let key = ViewKey::of(View::Tile(page.clone()), Grid::FULL, audience);
            if tiles.is_empty() || streams.has_room_for_tile(&key) {
                let (page, pictures) = (page.as_str().into(), streams.watch(&key));
                tiles.push(Tile { page, pictures });
            }
        }
        Self {
            pages,
            left_out: screens.len() - tiles.len(),
            tiles,
        }
    }

    /// Returns whether the tiles were chosen from these pages.
    pub fn is_of(&self, pages: &Arc<[String]>) -> bool {
        self.pages == *pages
    }

    /// Waits until any tile has a picture that [`Self::take`] has not returned. It is cancel safe.
    pub async fn changed(&mut self) {
        let tiles = self.tiles.iter_mut();
        // A tile's stream stays open for as long as it is watched.
        let _ = select_all(tiles.map(|tile| Box::pin(tile.pictures.changed()))).await;
    }

    /// Returns the list of tiles, and the newest picture of each.
    pub fn take(&mut self) -> (WallStatus, Vec<Arc<Picture>>) {
        let (tiles, pictures) = (self.tiles.iter_mut())
            .map(|Tile { page, pictures }| {
                let picture = pictures.borrow_and_update().clone();
                let (page, alarms) = (page.clone(), picture.status.alarms);
                (TileStatus { page, alarms }, picture)
            })
            .unzip();
        let left_out = self.left_out;
        (WallStatus { tiles, left_out }, pictures)
    }
}
