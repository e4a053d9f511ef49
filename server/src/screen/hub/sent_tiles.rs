//! Encodes the tiles of a wall for one WebSocket. The frames of all tiles that have changed travel in one binary
//! message, so a wall costs one write for each frame.

use std::sync::Arc;

use bytes::{BufMut, Bytes, BytesMut};

use super::picture::Picture;
use super::wall::WallStatus;

/// The first byte of a message of tiles. A frame starts with its version, which is never 0.
const TILES: u8 = 0;

/// What a viewer has been sent of its wall. The default is nothing, which forces the list and whole frames.
#[derive(Default)]
pub(crate) struct SentTiles {
    status: Option<WallStatus>,
    pictures: Vec<Arc<Picture>>,
}

impl SentTiles {
    /// Returns what brings the viewer up to date: the list of tiles if that has changed, and a message with the
    /// frames that have changed, if any has.
    pub fn update(
        &mut self,
        status: WallStatus,
        pictures: Vec<Arc<Picture>>,
    ) -> (Option<WallStatus>, Option<Bytes>) {
        let mut message = BytesMut::from(&[TILES][..]);
        let sent_tiles = self.status.as_ref().map_or(&[][..], |sent| &sent.tiles);
        for (index, (tile, picture)) in status.tiles.iter().zip(&pictures).enumerate() {
            let is_same_page = (sent_tiles.get(index)).is_some_and(|sent| sent.page == tile.page);
            let held = self.pictures.get(index).filter(|_| is_same_page);
            if held.is_some_and(|held| Arc::ptr_eq(held, picture)) {
                continue;
            }
            let frame = picture.message(held.map(|held| &**held));
            message.put_u8(index as u8);
            message.put_u16_le(frame.len() as u16);
            message.put_slice(&frame);
        }
        self.pictures = pictures;
        let is_new = self.status.as_ref() != Some(&status);
        let status = is_new.then(|| self.status.insert(status).clone());
        (status, (message.len() > 1).then(|| message.freeze()))
    }
}
