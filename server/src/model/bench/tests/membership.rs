use super::*;
use crate::model::source_event::SourceEvent;

#[test]
fn channels_keep_the_order_of_first_sight() {
    let mut rig = Rig::with("");
    rig.row(&[("z", 1.0), ("m", 1.0), ("a", 1.0)])
        .bench
        .forget("z", Moment::START)
        .unwrap();
    assert_eq!(rig.row(&[("b", 1.0), ("m", 2.0)]).names(), ["a", "m", "b"]);
}

#[test]
fn a_forgotten_channel_of_the_bench_file_starts_afresh_in_its_place() {
    let mut rig = Rig::with("alarm_high = 1");
    rig.row(&[("a", 5.0), ("b", 1.0)])
        .bench
        .forget("a", Moment::START)
        .unwrap();
    assert_eq!(
        (rig.names(), rig.a().count),
        (vec!["a".into(), "b".into()], 0)
    );
    assert_eq!(rig.alarm(), "Alarm High over unseen");
}

#[test]
fn the_longest_silent_stale_channel_without_an_alarm_gives_way() {
    let mut rig = Rig::new(
        "max_channels = 4\n[[channel]]\nname = 'a'\n[[channel]]\nname = 'hot*'\nalarm_high = 1",
    );
    rig.row(&[("hot", 5.0)])
        .wait(10)
        .row(&[("older", 1.0)])
        .wait(10)
        .row(&[("old", 1.0)]);
    assert_eq!(
        rig.try_record("test", &[sample("new", 1.0)]),
        Err(Refusal::TooManyChannels)
    );
    assert_eq!(
        rig.wait(20_000).row(&[("new", 1.0)]).names(),
        ["a", "hot", "old", "new"]
    );
    assert_eq!(
        rig.row(&[("newer", 1.0)]).names(),
        ["a", "hot", "new", "newer"]
    );
    assert_eq!(
        rig.try_record("test", &[sample("newest", 1.0)]),
        Err(Refusal::TooManyChannels)
    );
}

#[test]
fn exact_names_always_fit() {
    let mut rig = Rig::new("max_channels = 1");
    rig.row(&[("x", 1.0)]).bench.configure(
        config("max_channels = 1\n[[channel]]\nname = 'c.{0..1}'"),
        Moment::START,
    );
    assert_eq!(rig.row(&[("c.1", 1.0)]).names(), ["x", "c.0", "c.1"]);
}

#[test]
fn a_new_observer_learns_the_present_name_of_a_renamed_source() {
    struct Feeders(Vec<String>);
    impl Observer for Feeders {
        fn source(&mut self, _: Moment, source: &Arc<str>, event: SourceEvent<'_>) {
            if let SourceEvent::Feeds(channel) = event {
                self.0.push(format!("{source} feeds {channel}"));
            }
        }
    }
    let (mut rig, mut feeders) = (Rig::with(""), Feeders(Vec::new()));
    let bench = &mut rig.send(1.0).bench;
    bench.rename_source(&"test".into(), &"meter".into(), Moment::START);
    bench.describe_sources(&mut feeders, Moment::START);
    assert_eq!(feeders.0, ["meter feeds a"]);
}
