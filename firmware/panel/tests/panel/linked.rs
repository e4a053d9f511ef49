use blockgauge_gauges::link::{DaemonMessage, FrameSender};
use blockgauge_gauges::wire::Header;
use blockgauge_panel::Buttons;
use embedded_graphics::pixelcolor::Rgb888;

use crate::rig::{Canvas, Rig, TICK, saying};

fn words(count: u32) -> String {
    format!("{count} {}", "x".repeat(count as usize % 30))
}

#[test]
fn a_noisy_line_and_restarts_draw_no_wrong_frame() {
    let mut rig = Rig::linked(Header {
        never_idle: true,
        ..Header::default()
    });
    rig.damage = Some(1000);
    let mut seen = Vec::new();
    for count in 0..600 {
        match count % 200 {
            90 => rig.start_daemon(),
            190 => rig.restart_board(),
            _ => {}
        }
        rig.show(
            Header {
                never_idle: true,
                ..Header::default()
            },
            &words(count),
        );
        rig.run(5 * TICK);
        let is_marked = [0, 24]
            .iter()
            .any(|&row| rig.canvas.row(row).contains("NO LINK"));
        if !is_marked && rig.canvas.row(1) != "live" {
            let shown = rig
                .canvas
                .row(1)
                .split(' ')
                .next()
                .unwrap()
                .parse()
                .unwrap();
            assert!(
                rig.canvas == Canvas::of(&saying(&words(shown))),
                "frame {shown}"
            );
            seen.push(shown);
        }
    }
    assert!(seen.is_sorted());
    seen.dedup();
    assert!(
        (200..590).contains(&seen.len()),
        "{} frames came through",
        seen.len()
    );

    rig.damage = None;
    rig.run(1500);
    assert!(rig.canvas == Canvas::of(&saying(&words(599))));
}

#[test]
fn a_slow_line_skips_frames_and_builds_no_delay() {
    let mut rig = Rig::linked(Header::default());
    rig.bytes_a_tick = 5;
    for count in 0..500 {
        rig.show(Header::default(), &words(count));
        rig.run(TICK);
    }
    let shown: u32 = rig
        .canvas
        .row(1)
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(shown > 470, "frame {shown} of 500");
}

#[test]
fn heartbeats_keep_a_still_picture_alive() {
    let mut rig = Rig::linked(Header::default());
    rig.run(60_000);
    assert!(rig.canvas == Canvas::of(&saying("live")));
}

#[test]
fn a_board_that_cannot_answer_does_not_keep_an_old_picture_alive() {
    let mut rig = Rig::linked(Header::default());
    rig.answers_arrive = false;
    for count in 0..30 {
        rig.show(Header::default(), &words(count));
        rig.run(100);
    }
    assert!(rig.canvas.row(0).contains("NO LINK"));
}

#[test]
fn a_second_daemon_is_not_heard_while_the_first_is_linked() {
    let mut rig = Rig::linked(Header::default());
    let answers = |rig: &mut Rig| {
        let mut count = 0;
        rig.panel
            .receive(1, &DaemonMessage::Query(0).packet(), rig.now, |_, _| {
                count += 1
            });
        count
    };
    assert_eq!(answers(&mut rig), 0);
    rig.daemon = None::<FrameSender>;
    rig.run(3000);
    assert_eq!(answers(&mut rig), 1);
}

#[test]
fn a_larger_display_has_the_screen_in_its_middle_on_the_background() {
    let mut rig = Rig::unlinked(Buttons::NONE);
    rig.canvas = Canvas::new(325, 241);
    rig.start_daemon();
    rig.show(Header::default(), "live");
    rig.run(300);
    let screen = Canvas::of(&saying("live"));
    for (at, &pixel) in rig.canvas.pixels.iter().enumerate() {
        let expected = match (at % 325, at / 325) {
            (x @ 2..322, y @ 20..220) => screen.pixels[(y - 20) * 320 + x - 2],
            _ => Rgb888::new(0, 200, 30),
        };
        assert_eq!(pixel, expected, "pixel {at}");
    }
}
