//! Model-written lines in the shapes that popular sketches, instruments and tools print.

use super::{Rig, check, check_no_channel};
use crate::base::clock::Moment;

#[test]
fn a_lead_joins_a_label_only_once_another_lead_claims_it() {
    check(&[
        (
            "Tilt X: 1, Y: 2\nTilt X: 3, Y: 4",
            "Tilt X=1, Y=2, Tilt X=3, Y=4",
        ),
        (
            "Tilt X: 1, Y: 2\nSpin X: 3, Y: 4, W: 5\nTilt X: 6, Y: 7",
            "Tilt X=1, Y=2, Spin X=3, Spin Y=4, W=5, Tilt X=6, Tilt Y=7",
        ),
        (
            "Accel X: 1 Y: 2 Gyro X: 3 Y: 4",
            "Accel X=1, Accel Y=2, Gyro X=3, Gyro Y=4",
        ),
        (
            "Probe 1: 20, Hum: 40\nProbe 2: 21, Hum: 41",
            "Probe 1=20, Hum=40, Probe 2=21, Probe 2 Hum=41",
        ),
        (
            "X:1 Y:2 Z:3 Count A:80 B:160 Z:7",
            "X=1, Y=2, Z=3, Count A=80, Count B=160, Count Z=7",
        ),
        ("Temp: 1, Max Temp: 2, Hum: 3", "Temp=1, Max Temp=2, Hum=3"),
        (
            "T: 1, Heat index: 2, rh: 3\nT: 1, Dew point: 4, rh: 5",
            "T=1, Heat index=2, rh=3, T=1, Dew point=4, rh=5",
        ),
    ]);
}

#[test]
fn several_numbers_under_one_label_are_indexed() {
    check(&[
        ("acc: [1, -2], t: 5", "acc.0=1, acc.1=-2, t=5"),
        ("mag=(1.5, 2) uT", "mag.0=1.5 uT, mag.1=2 uT"),
        (
            "<Idle|WPos:1.000,2.000|FS:0,0>",
            "WPos.0=1, WPos.1=2, FS.0=0, FS.1=0",
        ),
        (
            "Scaled. Acc (mg) [ -00031.50,  00008.25 ], Tmp (C) [  00025.10 ]",
            "Acc.0=-31.5 mg, Acc.1=8.25 mg, Tmp=25.1 C",
        ),
    ]);
    check_no_channel(&["Errno [5]", "Waiting for [1, 2]", "Version: [1, 2]"]);
}

/// What `line` reads as the first and the second time.
fn twice(line: &str) -> [String; 2] {
    let mut rig = Rig::new();
    [rig.send(line), rig.send(line)]
}

#[test]
fn what_could_be_a_message_is_read_when_it_comes_again() {
    for (line, read) in [
        (
            "Accel: 0.1, 0.2, 9.8 m/s^2",
            "Accel.0=0.1 m/s^2, Accel.1=0.2 m/s^2, Accel.2=9.8 m/s^2",
        ),
        (
            "Orientation: 0.5 -2 3",
            "Orientation.0=0.5, Orientation.1=-2, Orientation.2=3",
        ),
        ("a/g:\t12\t34", "a/g.0=12, a/g.1=34"),
        ("Raw:1,2,3 n:4", "Raw.0=1, Raw.1=2, Raw.2=3, n=4"),
        ("ST,+00056.78  g", "ch2=56.78 g"),
        ("T: 21,5", ""),
        ("T: 21,5 22,5", ""),
        ("big: 1,234,567 B", ""),
        ("big: 1,234.5", ""),
        ("big: 1.234,5", ""),
        ("big: 1 234.5 V", ""),
        ("Data: 01 02 03", ""),
        ("+CGACT: 1, 0", ""),
    ] {
        assert_eq!(twice(line), ["", read], "{line}");
    }
}

#[test]
fn scales_and_meters() {
    check(&[
        ("-   0.250", "ch1=-0.25"),
        ("Net: -  1.5 kg", "Net=-1.5 kg"),
        ("N     +  123.45 g", "N=123.45 g"),
        ("US,NT,-  0.020kg", "ch3=-0.02 kg"),
        ("OL,GS,+9999.99kg", "ch3=fault kg"),
        (
            "\x02 1.5 kg\x03\x02-  2.5 kg\x03",
            "ch1=1.5 kg, ch1=-2.5 kg",
        ),
        ("R1: 4.7 kOhm HOLD", "R1=4.7 kOhm"),
        ("1,2#3,4#", "ch1=1, ch2=2, ch1=3, ch2=4"),
    ]);
    assert_eq!(
        Rig::new().trickle("1,2#\x025 g\x03"),
        "ch1=1, ch2=2, ch1=5 g"
    );
}

#[test]
fn a_cell_may_carry_its_unit() {
    check(&[
        ("21.5°C,45%", "ch1=21.5 °C, ch2=45 %"),
        ("1200,21.5C", "ch1=1200, ch2=21.5 C"),
        ("1,5 V;2 A", "ch1=1.5 V, ch2=2 A"),
        ("5V,12V\n5.01,12.1\n5V,12V", "5V=5.01, 12V=12.1"),
        ("time,5V\n1,5.01", "5V=5.01"),
        ("10cm,20cm\n11cm,21cm", "ch1=11 cm, ch2=21 cm"),
    ]);
    check_no_channel(&["1,234.5 V", "1 234g", "1.234,5 V", "3 apples, 4 pears"]);
}

#[test]
fn names_numbers_and_units_need_no_colon() {
    check(&[
        (
            "Speed 5 m/s, Heading 270 deg",
            "Speed=5 m/s, Heading=270 deg",
        ),
        ("Temp 21.5C Hum 40%", "Temp=21.5 C, Hum=40 %"),
    ]);
    check_no_channel(&[
        "Sleeping 10 s",
        "Place 100 g",
        "Loading 50%",
        "Took 12 ms",
        "Got 3 packets",
    ]);
}

#[test]
fn what_follows_a_value_does_not_cost_it() {
    check(&[
        (
            "IR=900, BPM=0.0, Avg BPM=0 No finger?",
            "IR=900, BPM=0, Avg BPM=0",
        ),
        ("A0: 512 2.50 V, A1: 7(0.03V)", "A0=512, A1=7"),
        (" T:20.5 /0.0 B:21.0 /60.0 @:0", "T=20.5, B=21, @=0"),
        ("ok T:20.5", "T=20.5"),
        ("ok count: 5", "ok count=5"),
    ]);
    check_no_channel(&[
        "Timeout: 5 s exceeded",
        "a: 1, b: 2 of 3",
        "Warning: 5 V rail low",
    ]);
}

#[test]
fn a_name_with_a_text_value_is_no_header() {
    check(&[
        ("Relay\tOFF\nV\t12800", "V=12800"),
        ("SER#\tHQ2132ABCDE\nI\t-5", "I=-5"),
        ("State\tTemp\nhold\t21", "Temp=21"),
        ("Phase\tRPM\nhold\t900", "RPM=900"),
        ("Step\tTEMP\n1\t21", "Step=1, TEMP=21"),
    ]);
}

#[test]
fn logs_of_firmware() {
    check(&[
        ("<wrn> pack: vbat: 3100 mV", "vbat=3100 mV"),
        ("[00001234] <inf> main: 1,2", "ch1=1, ch2=2"),
        ("[D][binary_sensor:036]: 'Door': Sending state ON", "Door=1"),
        (
            "[D][sensor:094]: 'Count': Sending state nan  with 0 decimals of accuracy",
            "Count=fault",
        ),
        ("Point(x=1, y=2)", "Point.x=1, Point.y=2"),
        ("motor.c:5", "motor.c=5"),
        ("(min=1, max=2)", "min=1, max=2"),
    ]);
    check_no_channel(&["assert src/main.c:42"]);
}

#[test]
fn a_sign_apart_needs_no_known_unit() {
    check(&[
        ("-   3.20 ozt", "ch1=-3.2 ozt"),
        ("- 1200 pieces", "ch1=-1200 pieces"),
        ("+    7 tola", "ch1=7 tola"),
        ("Net: -  1.5 momme", "Net=-1.5 momme"),
        ("Net: -  1.5", "Net=-1.5"),
        ("-  1.5,+  2.5", "ch1=-1.5, ch2=2.5"),
    ]);
    check_no_channel(&["- 5 apples", "- 2.5", "Steps: - 5 apples"]);
}

#[test]
fn a_meters_row_may_have_its_own_words_for_units() {
    check(&[
        (
            "-1.5E-03OHM4W,+3.250SECS,+00012RDNG#,101INTCHAN",
            "ch1=-0.0015 OHM4W, ch2=3.25 SECS, ch3=12 RDNG#, ch4=101 INTCHAN",
        ),
        ("+5VSB,+3.3VAUX\n5.1,3.2", "+5VSB=5.1, +3.3VAUX=3.2"),
    ]);
    check_no_channel(&["1.0E+00,12AB"]);
}

#[test]
fn a_wrapped_remark_is_no_reading() {
    check(&[
        ("Fan: 900 RPM\n          (stall = 200 RPM)", "Fan=900 RPM"),
        ("A: 1 V (top = 2 V)\n  (peak = 3 V)\n\t[mean: 2 V]", "A=1 V"),
        (
            "A: 1 V\n  (x=1, y=2)\n  (x=3, y=4)",
            "A=1 V, x=1, y=2, x=3, y=4",
        ),
        ("          (1, 2)", "ch1=1, ch2=2"),
    ]);
}

#[test]
fn a_name_of_several_words_needs_a_log_prefix() {
    check(&[
        (
            "<inf> rig: Oil inlet pressure 2.5 bar",
            "Oil inlet pressure=2.5 bar",
        ),
        (
            "I (7) rig: Bus voltage 5 V, Load current 2 A",
            "Bus voltage=5 V, Load current=2 A",
        ),
    ]);
    check_no_channel(&[
        "Fan speed 1450 Hz",
        "I (7) wifi: Connected in 120 ms",
        "I (7) rig: Motor reached 100 rpm",
        "I (7) rig: Set speed 100 rpm",
        "W (7) rig: Supply below 3 V",
        "I (7) rig: Flash erase took 12 ms",
    ]);
}

#[test]
fn senml() {
    check(&[
        (
            r#"[{"bn":"rig/","bu":"A","bv":1,"bt":1.7e9,"n":"a","v":1.5},{"n":"b","t":1,"u":"V","v":2},{"n":"c","vs":"x"}]"#,
            "rig/a=2.5 A, rig/b=3 V",
        ),
        (r#"[{"n":"door","vb":true}]"#, "door=1"),
        (r#"[{"n":1,"v":2}]"#, "n=1, v=2"),
        (r#"[{"n":"a","v":2,"w":3}]"#, "v=2, w=3"),
        (r#"[{"t":1,"s":2}]"#, "t=1, s=2"),
        (r#"[{"v":1},{"v":2}]"#, "v=1, v=2"),
    ]);
}

#[test]
fn a_banner_that_repeats_between_readings_is_reported_once() {
    let last_reported = |turn: &str| {
        let mut rig = Rig::new();
        for second in 0..3 {
            rig.now = Moment(second * 1_000_000);
            rig.trickle(turn.replace('#', &second.to_string()));
        }
        assert!(rig.reader.log().rejected() >= 3, "{turn}");
        rig.reader.log().last_rejected().unwrap().0 / 1_000_000
    };
    assert_eq!(
        last_reported("-----\nReading the sensors...\n-----\nt: 2#\n"),
        0
    );
    assert_eq!(last_reported("Reading the sensors...\n"), 2);
    assert_eq!(last_reported("the pump failed # times today!\nt: 2#\n"), 2);
    assert_eq!(last_reported("\u{1}\nt: 2#\n"), 2);
}
