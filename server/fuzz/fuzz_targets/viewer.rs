//! Any lines as a viewer's messages, applied to a subscription of a real hub.

#![no_main]

use std::sync::Arc;
use std::time::Instant;

use blockgauge::testing::{
    Audience, Bench, Hub, Live, Memory, MissingView, Sources, Span, ViewerMessage, parse_config,
};
use blockgauge_gauges::Grid;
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
    let mut subscription = hub
        .subscribe(
            "auto",
            Span::default(),
            Grid::FULL,
            None,
            MissingView::Refuse,
            Audience::Owner,
        )
        .unwrap();
    for line in text.lines() {
        let Ok(message) = serde_json::from_str::<ViewerMessage>(line) else {
            continue;
        };
        // A refusal is a proper answer.
        let _ = message.apply(&mut subscription);
        subscription.repeat();
        assert!(
            subscription.next().now_or_never().is_some(),
            "the viewer has no picture"
        );
    }
    drop(subscription);
    let left = hub.attendance();
    assert_eq!((left.viewers, left.games), (0, 0));
});
