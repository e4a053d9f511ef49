//! A running test beside the gauges.

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{CELL, COLUMNS, Frame};
use blockgauge_gauges::games::Keys;
use blockgauge_gauges::page::{Paginator, Style};
use blockgauge_gauges::theme::GOOD;

use super::fixtures::gauge;
use crate::base::clock::Moment;
use crate::base::view::Audience;
use crate::model::verdict_kind::VerdictKind;
use crate::screen::views::{self, Look, TestPanel, TestProgress, TestQuestion, TestResult};

fn supply() -> TestProgress {
    let result = |name: &str, at, value, result| TestResult {
        name: name.to_owned(),
        at,
        value,
        unit: "V".to_owned(),
        result,
    };
    TestProgress {
        name: "SN-0042".to_owned(),
        step: "load".to_owned(),
        at: Some(1.5),
        steps: (2, 3),
        cycles: (1, 1),
        results: vec![
            result("start-up", None, Some(0.31), VerdictKind::Pass),
            result("ripple", None, None, VerdictKind::Incomplete),
            result("output", Some(0.5), Some(5.012), VerdictKind::Unjudged),
            result("output", Some(1.0), Some(4.987_654), VerdictKind::Pass),
        ],
        ..TestProgress::default()
    }
}

fn asking(text: &str) -> TestProgress {
    let text = text.to_owned();
    TestProgress {
        question: Some(TestQuestion { number: 1, text }),
        ..supply()
    }
}

fn panel(test: &TestProgress) -> TestPanel<'_> {
    TestPanel {
        test,
        bar: 0.5,
        audience: Audience::Owner,
        keys: Keys::Buttons,
        is_under_alarms: false,
    }
}

/// Draws `count` gauges with the panel, and returns the frame with how many gauges it shows.
fn draw(panel: TestPanel, grid: Grid, count: usize) -> (Frame, usize) {
    let gauges = vec![gauge("volts", 5.0, "min = 0; max = 10"); count];
    let fits = |room| {
        let mut paginator = Paginator::new(room);
        gauges.iter().all(|_| !paginator.add(Style::Bar))
    };
    let Some(room) = panel.room(grid, fits) else {
        return (
            panel.whole_question(&Look::default(), grid, Moment::START),
            0,
        );
    };
    let (mut frame, regions) =
        views::page(views::PageContext::new(&Look::default(), room), &gauges);
    panel.draw(&mut frame, grid, room);
    (frame, regions.len())
}

fn picture(panel: TestPanel, size: &str, count: usize) -> Vec<String> {
    let grid = size.parse().unwrap();
    let text = views::text(&draw(panel, grid, count).0, grid);
    text.lines().map(|row| row.trim_end().to_owned()).collect()
}

#[test]
fn the_step_the_bar_and_the_latest_results_are_under_the_gauges() {
    assert_eq!(
        picture(panel(&supply()), "40x25", 3)[19..],
        [
            "2/3 load at 1.5 ──────────────── SN-0042",
            "█████████████████▌─────────────────  50%",
            "△ ripple                             ---",
            "○ output at 0.5                  5.012 V",
            "● output at 1                   4.9877 V",
            "",
        ]
    );
}

#[test]
fn a_small_panel_has_fewer_rows_and_the_smallest_gives_up_its_title() {
    let mut test = supply();
    (test.failed, test.cycles) = (2, (7, 200));
    test.results[3].result = VerdictKind::Fail;
    assert_eq!(
        picture(panel(&test), "20x12", 2)[8..],
        [
            "2/3 load at 1… 2 bad",
            "██████──────   7/200",
            "✕ output a… 4.9877 V",
            ""
        ]
    );
    assert_eq!(picture(panel(&test), "16x8", 2)[0], "✕2/3 loa… ███───");
}

#[test]
fn a_question_is_under_the_gauges_or_else_in_their_place() {
    let test = asking("Is the lamp green?");
    assert_eq!(
        picture(panel(&test), "40x25", 3)[19..],
        [
            "2/3 load at 1.5 ──────────────── SN-0042",
            "",
            "           Is the lamp green?",
            "",
            "◀ No                               Yes ▶",
            "",
        ]
    );
    let keys = Keys::Keyboard;
    assert_eq!(
        picture(
            TestPanel {
                keys,
                ..panel(&test)
            },
            "16x8",
            1
        ),
        [
            "2/3 load at 1.5",
            "",
            "  Is the lamp",
            "     green?",
            "",
            "",
            "N: No     Y: Yes",
            ""
        ]
    );
}

#[test]
fn a_viewer_without_the_token_sees_no_name_and_no_way_to_answer() {
    let (test, audience) = (asking("Is the lamp green?"), Audience::Public);
    let shown = picture(
        TestPanel {
            audience,
            ..panel(&test)
        },
        "40x25",
        1,
    )
    .concat();
    assert!(shown.contains("lamp green") && !shown.contains("SN-") && !shown.contains("Yes"));
}

#[test]
fn the_bar_moves_by_the_pixel() {
    let test = supply();
    for pixels in 0..=35 * CELL {
        let bar = pixels as f64 / (35 * CELL) as f64;
        let (frame, _) = draw(
            TestPanel {
                bar,
                ..panel(&test)
            },
            Grid::FULL,
            1,
        );
        let cells = (20 * COLUMNS..21 * COLUMNS).filter(|&cell| frame.colors[cell] == GOOD);
        let lit = cells.map(|cell| frame.charset[usize::from(frame.codes[cell])][3].count_ones());
        assert_eq!(lit.sum::<u32>() as usize, pixels);
    }
}

#[test]
fn no_screen_loses_a_gauge_or_its_bottom_row_to_any_test() {
    let mut random = fastrand::Rng::with_seed(27);
    for (columns, rows) in (16..=40).flat_map(|columns| (8..=25).map(move |rows| (columns, rows))) {
        let grid = Grid::new(columns, rows).unwrap();
        let long = "größe \u{1b}[2J 試験 ".repeat(random.usize(0..40));
        let mut test = if random.bool() {
            asking(&format!("Ok? {long}"))
        } else {
            supply()
        };
        (test.name, test.step, test.results[3].unit) = (long.clone(), long.clone(), long);
        (test.failed, test.cycles) = (random.usize(0..2) * 99_999, (1, random.usize(1..1_000_000)));
        test.results[3].value = Some(-f64::MAX);
        let mut paginator = Paginator::new(grid);
        let most = (0..).take_while(|_| !paginator.add(Style::Bar)).count();
        let (count, is_under_alarms) = (random.usize(1..=most), random.bool());
        let (frame, shown) = draw(
            TestPanel {
                is_under_alarms,
                ..panel(&test)
            },
            grid,
            count,
        );
        let text = views::text(&frame, grid);
        assert_eq!(text.lines().last().unwrap().trim(), "", "{text}");
        match test.question {
            Some(_) => assert!(text.contains("Ok?") && text.contains("Yes"), "{text}"),
            None => assert_eq!(shown, count, "{text}"),
        }
    }
}
