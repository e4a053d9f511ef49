//! Any bytes as a frame message, and as what a serial link carries.

#![no_main]

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::link::{BoardMessage, DaemonMessage, Unpacker};
use blockgauge_gauges::raster;
use blockgauge_gauges::wire::{self, Header, Receiver};
use embedded_graphics::mock_display::MockDisplay;
use embedded_graphics::pixelcolor::Rgb888;

libfuzzer_sys::fuzz_target!(|message: &[u8]| {
    let _ = (DaemonMessage::parse(message), BoardMessage::parse(message));
    let mut unpacker = Unpacker::new();
    for &byte in message {
        assert!(
            unpacker
                .push(byte)
                .is_none_or(|packed| packed.len() < message.len())
        );
    }

    // It holds frame 0, so that a difference can apply too.
    let (mut receiver, buffer) = (Receiver::new(), &mut [0; wire::MAX_MESSAGE]);
    receiver
        .apply(wire::encode_whole(
            &Header::default(),
            &Frame::EMPTY,
            buffer,
        ))
        .unwrap();
    let Ok(header) = receiver.apply(message) else {
        assert!(
            *receiver.frame() == Frame::EMPTY,
            "a refused message changed the frame"
        );
        return;
    };

    let mut second = Receiver::new();
    assert_eq!(
        second.apply(wire::encode_whole(&header, receiver.frame(), buffer)),
        Ok(header)
    );
    assert!(
        second.frame() == receiver.frame(),
        "the frame does not survive the wire"
    );

    let mut panel = MockDisplay::<Rgb888>::new();
    panel.set_allow_out_of_bounds_drawing(true);
    panel.set_allow_overdraw(true);
    raster::redraw(&Frame::EMPTY, receiver.frame(), Grid::FULL, &mut panel).unwrap();
});
