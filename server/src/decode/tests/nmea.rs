//! NMEA 0183.

use super::{Format, Reason, Rig, check, check_no_channel, fixed};

fn sentence(body: &str) -> String {
    format!(
        "${body}*{:02X}",
        body.bytes().fold(0, |sum, byte| sum ^ byte)
    )
}

#[test]
fn sentences() {
    let cases = [
        (
            "GNRMC,101500.00,A,3330.000,S,07045.000,W,12.5,271.3,170226,,,A",
            "latitude=-33.5 °, longitude=-70.75 °, speed=12.5 kn, course=271.3 °",
        ),
        (
            "GPGGA,101500,4807.500,N,01130.000,E,1,08,0.9,545.4,M,46.9,M,,",
            "latitude=48.125 °, longitude=11.5 °, height=545.4 m, hdop=0.9, satellites=8",
        ),
        (
            "GPGLL,0030.0,N,17930.0,E,101500,A",
            "latitude=0.5 °, longitude=179.5 °",
        ),
        ("GPVTG,,T,,M,0.2,N,0.4,K,A", "speed=0.2 kn"),
        (
            "WIMWV,214.8,R,6.1,M,A",
            "wind.angle=214.8 °, wind.speed=6.1 m/s",
        ),
        (
            "WIMWV,10,T,7,N,A",
            "true_wind.angle=10 °, true_wind.speed=7 kn",
        ),
        ("SDDBT,32.8,f,10.0,M,5.5,F", "depth=10 m"),
        ("SDDPT,4.2,-0.5", "depth=4.2 m"),
        ("YXMTW,17.75,C", "water.temperature=17.75 °C"),
        (
            "WIXDR,C,19.5,C,AIR,P,1.013,B,BARO,H,61,P,0,A,,D,ROLL",
            "AIR=19.5 °C, BARO=1.013 bar, humidity.0=61 %",
        ),
        ("GPGSV,1,1,01,05,40,083,46", ""),
        ("PGRMC,A,218.8,100", ""),
    ];
    check(&cases.map(|(body, read)| (sentence(body), read)));
}

#[test]
fn an_invalid_fix_is_a_fault() {
    let cases = [
        (
            "GPRMC,101500,V,4807.500,N,01130.000,E,0,0,170226,,",
            "latitude=fault °, longitude=fault °, speed=fault kn, course=fault °",
        ),
        (
            "GPGGA,101500,,,,,0,00,99.99,,,,,,",
            "latitude=fault °, longitude=fault °, height=fault m, hdop=fault, satellites=0",
        ),
        ("WIMWV,0,R,0,N,V", "wind.angle=fault °, wind.speed=fault kn"),
    ];
    check(&cases.map(|(body, read)| (sentence(body), read)));
}

#[test]
fn a_damaged_sentence_gives_nothing_and_says_why() {
    let damaged = sentence("SDDPT,4.2,0").replace("4.2", "4.3");
    let mut rig = Rig::new();
    assert_eq!(rig.send(&damaged), "");
    assert!(rig.last_reason().unwrap().to_string().contains("checksum"));
    check_no_channel(&[
        "$SDDPT,4.2,0".into(),
        sentence("GPGLL,4875.0,N,01130.0,E,101500,A"),
        sentence("GPGLL,4807.0,,01130.0,E,101500,A"),
    ]);
}

#[test]
fn with_the_format_fixed_only_sentences_are_read() {
    let mut rig = Rig::with(fixed(Format::Nmea));
    assert_eq!(rig.send(sentence("SDDPT,4.2,0")), "depth=4.2 m");
    assert_eq!(rig.reader.log().format(), Some("nmea"));
    assert_eq!(rig.send("depth: 4.2"), "");
    assert_eq!(rig.last_reason(), Some(Reason::Malformed(Format::Nmea)));
}
