//! The runs that 956e5fa judged, which saved no results.

use std::fs;

use serde_json::json;

use super::stored_by;

#[test]
fn runs_of_an_earlier_release_get_results_and_keep_their_saved_verdicts() {
    let launch = stored_by("956e5fa").config("record = 'runs'");
    fs::rename(launch.path("state.recordings"), launch.path("runs")).unwrap();
    let saved = || {
        Vec::from_iter(
            launch
                .recorded(".verdict.json")
                .iter()
                .map(|it| fs::read(it).unwrap()),
        )
    };
    let (before, daemon) = (saved(), launch.start());
    let summary = daemon.summary("");
    assert_eq!(
        summary["failures"],
        json!([{"step": "", "name": "volts", "limit": "alarm_high", "count": 1}])
    );
    let table = daemon.get("/api/runs.csv?search=SN-2").text();
    assert!(
        table.contains(" 5.25\",,volts max,,,5.5,V,4.75,5.25,fail\n"),
        "{table}"
    );
    assert!(table.contains(",amps max,"));
    let id = "0002-20270102T143253Z";
    daemon.post("/api/notes", json!({"run": id, "text": "Loose lead"}));
    assert!(
        daemon
            .get(&format!("/api/runs/{id}/report"))
            .text()
            .contains("Loose lead")
    );
    assert_eq!(
        daemon.json(&format!("/api/runs/{id}/plot?channel=volts"))["channels"][0]["count"],
        3
    );

    // The results are kept, and so outlive the samples.
    launch
        .recorded(".csv")
        .iter()
        .for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(daemon.crash_and_restart().summary(""), summary);
    assert_eq!(saved(), before);
}
