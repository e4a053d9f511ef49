//! Any lines as a viewer's messages, obeyed by a seat at a real hub.

#![no_main]

use std::sync::Arc;
use std::time::Instant;

use blockgauge::testing::{
    Bench, Config, Hub, Live, Memory, Sources, Span, ViewerMessage, parse_config,
};
use blockgauge_gauges::games::Buttons;
use futures_util::FutureExt;

const BENCH: &str = "
[[channel]]
name = 'cell.{0..3}'
[[page]]
name = 'one'
channels = ['cell.0']
";

thread_local! {
    static HUB: Arc<Hub> = {
        let config = Arc::new(parse_config(BENCH, "bench.toml".as_ref()).unwrap());
        let bench = Bench::new(config, jiff::Timestamp::UNIX_EPOCH, Memory::default());
        let live = Arc::new(Live::new(bench, Instant::now()));
        Hub::new(live.clone(), Arc::new(Sources::new(live)))
    };
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let hub = HUB.with(Arc::clone);
    let mut seat = hub.join("auto", Span::default(), None).unwrap();
    for message in text
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
    {
        // A denial is a proper answer.
        match message {
            ViewerMessage::View { view, span } => drop(seat.show(&view, span)),
            ViewerMessage::Turn { by } => seat.turn(by),
            ViewerMessage::Buttons { held } => {
                let held = held.iter().filter_map(|name| Buttons::from_name(name));
                drop(seat.press(held.fold(Buttons::NONE, |all, button| all | button)));
            }
            ViewerMessage::Whole => {}
        }
        seat.repeat();
        assert!(
            seat.next().now_or_never().is_some(),
            "the viewer has no picture"
        );
    }
    drop(seat);
    let left = hub.attendance();
    assert_eq!((left.viewers, left.games), (0, 0));
});
