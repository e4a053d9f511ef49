use jiff::Timestamp;

use super::*;
use crate::model::bench::{Cause, EventKind, Level};

const fn at(seconds: u64) -> Moment {
    Moment::from_millis(seconds * 1000)
}

/// Odd numbers trip, and even ones clear.
fn event(number: u64, channel: &str) -> AlarmEvent {
    AlarmEvent {
        number,
        time: Timestamp::from_second(number as i64).unwrap(),
        channel: channel.into(),
        kind: if number % 2 == 1 {
            EventKind::Trip
        } else {
            EventKind::Clear
        },
        level: Some(Level::Alarm),
        cause: Some(Cause::High),
        value: Some(number as f64),
        unit: None,
    }
}

fn deliver(outbox: &mut Outbox, now: Moment) -> Vec<PostContent> {
    let mut delivered = Vec::new();
    while let Some(post) = outbox.due(now) {
        outbox.delivered();
        delivered.push(post.content);
    }
    delivered
}

fn started(heartbeat: Option<Duration>) -> Outbox {
    let mut outbox = Outbox::new(heartbeat, at(0));
    assert_eq!(deliver(&mut outbox, at(0)), [PostContent::Start]);
    outbox
}

#[test]
fn a_few_events_go_at_once_and_in_order() {
    let mut outbox = started(None);
    assert_eq!(outbox.deadline(), None);
    outbox.push(event(1, "oil"));
    outbox.push(event(2, "oil"));
    assert_eq!(
        deliver(&mut outbox, at(0)),
        [1, 2].map(|number| PostContent::Event(event(number, "oil")))
    );
}

#[test]
fn past_the_burst_events_are_summed_up() {
    let mut outbox = started(None);
    let mut posts = 0;
    for number in 1..=15 {
        outbox.push(event(number, "oil"));
        posts += deliver(&mut outbox, at(0)).len();
    }
    assert_eq!(posts, 10);
    assert_eq!(outbox.deadline(), Some(at(5)));
    let [PostContent::Summary(digest)] = &deliver(&mut outbox, at(5))[..] else {
        panic!("no summary");
    };
    let oil = &digest.channels["oil"];
    assert_eq!((oil.trips, oil.clears, oil.active), (3, 2, true));
    assert_eq!((oil.min, oil.max), (Some(11.0), Some(15.0)));
}

#[test]
fn a_failed_post_is_tried_again_ever_less_often_with_its_number() {
    let mut outbox = started(None);
    outbox.push(event(1, "oil"));
    let mut now = at(0);
    for expected in [1, 3, 7, 15, 31, 61, 91] {
        assert_eq!(outbox.due(now).unwrap().number, 2);
        outbox.failed(now);
        assert_eq!(outbox.due(now), None);
        now = outbox.deadline().unwrap();
        assert_eq!(now, at(expected));
    }
    assert_eq!(
        deliver(&mut outbox, now),
        [PostContent::Event(event(1, "oil"))]
    );
}

#[test]
fn heartbeats_go_on_while_the_rate_limit_holds_events_back() {
    let mut outbox = started(Some(Duration::from_secs(2)));
    for number in 1..=11 {
        outbox.push(event(number, "oil"));
        deliver(&mut outbox, at(0));
    }
    assert_eq!(deliver(&mut outbox, at(1)), []);
    assert_eq!(deliver(&mut outbox, at(2)), [PostContent::Heartbeat]);
    assert_eq!(outbox.deadline(), Some(at(4)));
}

#[test]
fn every_event_is_told_once_however_the_server_behaves() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut outbox = started(None);
        let (mut pushed, mut told, mut posts) = (0, 0, 0);
        for second in 0..300 {
            let is_calm = second >= 200;
            for _ in 0..random
                .choice([0, 0, 1, 3, 150])
                .filter(|_| !is_calm)
                .unwrap_or(0)
            {
                pushed += 1;
                outbox.push(event(pushed, &format!("cell.{}", random.u8(..))));
            }
            assert!(outbox.queue.len() <= 10 && outbox.overflow.channels.len() <= 100);
            if !is_calm && random.u8(..3) == 0 && outbox.due(at(second)).is_some() {
                outbox.failed(at(second));
                for _ in 0..random.choice([0, 3]).unwrap() {
                    outbox.refused(at(second));
                }
            }
            for content in deliver(&mut outbox, at(second)) {
                posts += 1;
                told += match content {
                    PostContent::Summary(digest) => {
                        let named = digest.channels.values().map(|sum| sum.trips + sum.clears);
                        named.sum::<u64>() + digest.other_events
                    }
                    _ => 1,
                };
            }
            assert!(posts <= 10 + second / 5, "seed {seed}");
        }
        assert_eq!(told, pushed, "seed {seed}");
    }
}

/// Refuses the next post until it is given up, and gives it and the time then.
fn refuse(outbox: &mut Outbox, mut now: Moment) -> (PostContent, Moment) {
    let posts = [(); 3].map(|()| {
        now = now.max(outbox.deadline().unwrap());
        let post = outbox.due(now).unwrap();
        outbox.refused(now);
        post
    });
    let [first, _, last] = posts;
    assert_eq!(first, last);
    (last.content, now)
}

#[test]
fn a_refused_post_blocks_no_other_and_is_told_in_a_summary() {
    let mut outbox = started(None);
    outbox.push(event(1, "oil"));
    outbox.push(event(3, "rpm"));
    let (refused, now) = refuse(&mut outbox, at(0));
    assert_eq!((refused, now), (PostContent::Event(event(1, "oil")), at(3)));
    assert_eq!(
        outbox.due(now).unwrap().content,
        PostContent::Event(event(3, "rpm"))
    );
    outbox.delivered();

    let (summary, now) = refuse(&mut outbox, now);
    assert!(matches!(&summary, PostContent::Summary(digest) if digest.channels["oil"].trips == 1));
    outbox.push(event(4, "rpm"));
    assert_eq!(
        deliver(&mut outbox, now),
        [PostContent::Event(event(4, "rpm"))]
    );
    assert_eq!(outbox.deadline(), Some(at(36)));
    assert_eq!(deliver(&mut outbox, at(36)), [summary]);
    assert_eq!(outbox.deadline(), None);
}

#[test]
fn nothing_goes_before_the_server_wants_it() {
    let mut outbox = started(Some(Duration::from_secs(1)));
    outbox.pause_until(at(40));
    outbox.push(event(1, "oil"));
    assert_eq!(deliver(&mut outbox, at(39)), []);
    assert_eq!(deliver(&mut outbox, at(40)).len(), 2);
}
