use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{AMBER, COLUMNS, Frame, HOST_ROW, RED, TEXT};

use super::fixtures::{alarm, local, page};
use super::rows;
use crate::base::clock::Moment;
use crate::input::{Summary, Tally};
use crate::model::bench::{Alarm, Level, Shelf};
use crate::model::status::ReplayStatus;
use crate::screen::views::{GameState, Look, Notices, draw_status_line};

fn said(look: &Look, notices: Notices) -> (String, u8) {
    let mut frame = page(look, &[]);
    draw_status_line(&mut frame, look, Grid::FULL, &notices, &local());
    (
        rows(&frame).remove(HOST_ROW),
        frame.colors[HOST_ROW * COLUMNS],
    )
}

#[test]
fn the_most_urgent_thing_is_said() {
    let tally = |count| Tally {
        count,
        last: Some(Moment::START),
    };
    let unread = Summary {
        rejected: tally(1),
        ..Summary::default()
    };
    let dropped = Summary {
        dropped: tally(250),
        ..unread.clone()
    };
    let lost = Summary {
        lost: vec!["scale".into(), "pump".into()],
        ..dropped.clone()
    };
    let shelves = [Shelf {
        channel: "egt".into(),
        until: local().now,
    }];
    let (failures, warnings, alarms) = (
        ["State not saved".to_owned()],
        [alarm("oil", Level::Warning)],
        [alarm("a", Level::Warning), alarm("oil", Level::Alarm)],
    );

    let (mut look, mut notices) = (Look::default(), Notices::default());
    let check = |look: &Look, notices, text: &str, color| {
        assert_eq!(said(look, notices), (text.to_owned(), color))
    };
    check(&look, notices, "", TEXT);
    notices.silent_for = Some(Duration::from_secs(300));
    check(&look, notices, "No data for 5m", TEXT);
    (notices.game, notices.prompt) = (Some(GameState::Demo), "Press fire to play");
    check(&look, notices, "No data for 5m. Press fire to play", TEXT);
    notices.shelves = &shelves;
    check(&look, notices, "Shelved: egt until 14:30:00", TEXT);
    notices.shared_name = Some("rpm");
    check(&look, notices, "Two senders feed rpm", AMBER);
    notices.sources = Some(&unread);
    check(&look, notices, "1 record unread, see sources", AMBER);
    check(
        &look,
        Notices {
            now: Moment::from_millis(10_000),
            ..notices
        },
        "Two senders feed rpm",
        AMBER,
    );
    notices.sources = Some(&dropped);
    check(&look, notices, "250 datagrams dropped", AMBER);
    notices.sources = Some(&lost);
    check(&look, notices, "Source lost: scale +1", AMBER);
    notices.failures = &failures;
    check(&look, notices, "State not saved", AMBER);
    look.bench_error = Some("line 3: `max` must be above `min`, which is 5".into());
    check(
        &look,
        notices,
        "Bench file line 3: `max` must be above..",
        AMBER,
    );
    notices.alarms = &warnings;
    check(&look, notices, "*WARN oil high 9.75 14:29:18", AMBER);
    notices.alarms = &alarms;
    check(&look, notices, "*ALARM oil high 9.75 14:29:18 +1", RED);
    notices.clock = Moment::from_millis(2000);
    check(&look, notices, "State not saved", RED);
}

#[test]
fn a_paused_game_says_how_to_go_on_beside_the_alarm() {
    let (look, alarms) = (Look::default(), [alarm("oil", Level::Alarm)]);
    let mut frame = page(&look, &[]);
    draw_status_line(
        &mut frame,
        &look,
        Grid::FULL,
        &Notices {
            alarms: &alarms,
            game: Some(GameState::Paused),
            prompt: "Game paused. Press fire to go on",
            ..Notices::default()
        },
        &local(),
    );
    assert_eq!(
        rows(&frame)[23..],
        [
            "Game paused. Press fire to go on",
            "*ALARM oil high 9.75 14:29:18"
        ]
    );
}

#[test]
fn a_long_name_leaves_room_for_the_extreme_the_time_and_the_replay_mark() {
    let alarms = [Alarm {
        acknowledged: true,
        ..alarm("gearbox.output.bearing.temp", Level::Alarm)
    }];
    let replay = Some(ReplayStatus {
        paused: false,
        speed: 2.0,
        position: Duration::from_secs(75),
        duration: Duration::from_secs(4000),
    });
    let row = |notices| said(&Look::default(), notices).0;
    assert_eq!(
        row(Notices {
            alarms: &alarms,
            replay,
            ..Notices::default()
        }),
        "ALARM gearbox.out~temp 9.75 14:29 REPLAY"
    );
    assert_eq!(
        row(Notices {
            replay,
            ..Notices::default()
        }),
        "0:01:15 / 1:06:40 x2              REPLAY"
    );
    assert_eq!(
        row(Notices {
            recording: true,
            ..Notices::default()
        })
        .trim(),
        "REC"
    );
}

#[test]
fn a_small_screen_says_a_long_message_piece_by_piece() {
    let failures = ["Cannot save the state: the disk is full".to_owned()];
    let said = [0, 2000, 4000, 6000, 8000].map(|millis| {
        let notices = Notices {
            failures: &failures,
            clock: Moment::from_millis(millis),
            ..Notices::default()
        };
        let mut frame = Frame::EMPTY;
        draw_status_line(
            &mut frame,
            &Look::default(),
            Grid::SMALLEST,
            &notices,
            &local(),
        );
        rows(&frame).remove(7)
    });
    assert_eq!(
        said,
        [
            "Cannot save..",
            "the state: the..",
            "disk is full",
            "Cannot save..",
            "the state: the.."
        ]
    );
}

#[test]
fn an_extreme_is_shown_with_its_own_time() {
    let alarms = [Alarm {
        extreme_at: Some(local().now - Duration::from_secs(5)),
        ..alarm("oil", Level::Alarm)
    }];
    let notices = Notices {
        alarms: &alarms,
        ..Notices::default()
    };
    let (row, _) = said(&Look::default(), notices);
    assert!(row.ends_with("9.75 14:29:55"), "{row}");
}
