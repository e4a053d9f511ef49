//! Rows, frames and headers.

use std::time::Duration;

use super::{Format, ReadOptions, Reason, Rig, check, check_no_channel, check_with, fixed};

#[test]
fn cells() {
    check(&[
        ("1.5, -2, +3", "ch1=1.5, ch2=-2, ch3=3"),
        ("1.5,\t2.5,\t3", "ch1=1.5, ch2=2.5, ch3=3"),
        ("1,5\t2,5", "ch1=1.5, ch2=2.5"),
        ("1,5; -2,5E-1;", "ch1=1.5, ch2=-0.25"),
        ("\t7", "ch2=7"),
        (",,7", "ch3=7"),
        (
            "[1, 2]\n<3,4>\n(5,)\n[ 6.  7.]",
            "ch1=1, ch2=2, ch1=3, ch2=4, ch1=5, ch1=6, ch2=7",
        ),
        ("\"1.5\",\"2\"", "ch1=1.5, ch2=2"),
        ("2024-03-01T10:00:00.5+01:00,21.5", "ch2=21.5"),
        ("01.03.2024 10:00;21,5", "ch2=21.5"),
        ("10:00:01 21.5 40", "ch2=21.5, ch3=40"),
        (
            "+9.91000000E+37,-9.9E37,1E37",
            "ch1=fault, ch2=fault, ch3=10000000000000000000000000000000000000",
        ),
    ]);
    check_no_channel(&[
        "1,2,x",
        "1,\"2",
        "1,5,5;2",
        "12\u{0}34",
        "1,2\u{7}",
        "1,2\u{85}",
        "\x1b[2J1,2",
        ",,,",
        "+0,\"No error\"",
    ]);
}

#[test]
fn headers() {
    check(&[
        ("Time (s),Temp (°C),cell[0]\n1,2,3", "Temp=2 °C, cell[0]=3"),
        (
            "Temp (°C) Flow [L/min]\n21.5 3",
            "Temp=21.5 °C, Flow=3 L/min",
        ),
        ("Temp (C),Temp (F)\n20,68", "Temp=20 C, Temp.2=68 F"),
        ("\"a;b\",\"say \"\"hi\"\"\"\n1,2", "a;b=1, say \"hi\"=2"),
        ("('a', 'b')\n(1, 2)", "a=1, b=2"),
        ("in out\n1 2", "in=1, out=2"),
        ("count,ovf\n1,0", "count=1, ovf=0"),
        (",a,b\n0,1,2", "a=1, b=2"),
        ("a,b,\n1,2,", "a=1, b=2"),
        ("a,b,c\n4,,", "a=4"),
        ("Logger v2\n\nTS;u\n\n# ready\n5;1,5", "u=1.5"),
        ("Label 1 :\tLabel 2 :\n1,2", "Label 1=1, Label 2=2"),
        ("1,2\na:,b:,\n3,4", "ch1=1, ch2=2, a=3, b=4"),
        ("/*a,b*//*1,2*/", "a=1, b=2"),
        ("a,b\n1,2\nStatus:\n3,4", "a=1, b=2, a=3, b=4"),
    ]);
    check(&[(&b"Temp\xe9rature,rh,T (\xb0C)\n1,2,3"[..], "rh=2, T=3")]);
}

#[test]
fn lines_that_are_no_header() {
    check(&[
        ("Ready\n5", "ch1=5"),
        ("Setup complete\n1 2", "ch1=1, ch2=2"),
        ("Mounting SD...\n1 2", "ch1=1, ch2=2"),
        ("a,b\n1,2,3", "ch1=1, ch2=2, ch3=3"),
        ("a,b\nv:1\n1,2", "v=1, ch1=1, ch2=2"),
        ("a,b\nReady\n1,2", "ch1=1, ch2=2"),
        (
            "1,2\nWarning, low battery\n3,4",
            "ch1=1, ch2=2, ch1=3, ch2=4",
        ),
        ("---,---\n1,2", "ch1=1, ch2=2"),
        ("mode: auto, fan: off\n1,2", "ch1=1, ch2=2"),
        ("a,b,c\n1,2,3\n2,3", "a=1, b=2, c=3, ch1=2, ch2=3"),
    ]);
}

#[test]
fn a_row_with_text_needs_a_header_and_is_no_sentence() {
    check(&[
        ("state,kpa\nhold,101\nramp up,102", "kpa=101, kpa=102"),
        ("name state temp\npump on 21.5", "temp=21.5"),
        ("a,b\n1,2\nERR,3", "a=1, b=2, b=3"),
        ("a,b\n1,2\nDruck: 2,45 bar", "a=1, b=2, Druck=2.45 bar"),
        ("Logger online\nTemp: 21", "Temp=21"),
        ("Logger online\ntemp 21", "temp=21"),
        ("HX711 SCALE\n25.03 g", "ch1=25.03 g"),
        ("sensor init went wrong\nretrying in 5 seconds", ""),
        ("x y z\n1 2 3\nFound 3 devices", "x=1, y=2, z=3"),
    ]);
    check_with(
        &fixed(Format::Row),
        &[
            ("ok,5", "ch2=5"),
            ("a,b\n1,2", "a=1, b=2"),
            ("$1,2;", "ch1=1, ch2=2"),
            ("v:1|g", ""),
        ],
    );
}

#[test]
fn silence_a_boot_line_or_a_reopened_port_ends_a_table() {
    let endings: [fn(&mut Rig); 3] = [
        |rig| rig.now = rig.now + Duration::from_secs(2),
        |rig| drop(rig.trickle("rst:0x1 (POWERON_RESET)\n")),
        |rig| rig.reader.opened(&mut rig.framer, false),
    ];
    for end in endings {
        let mut rig = Rig::new();
        assert_eq!(rig.trickle("a,b\n1,2\n"), "a=1, b=2");
        rig.now = rig.now + Duration::from_millis(1999);
        assert_eq!(rig.trickle("c,d\n3,4\n"), "a=3, b=4");
        end(&mut rig);
        assert_eq!(rig.trickle("5,6\n"), "a=5, b=6");
        end(&mut rig);
        assert_eq!(rig.trickle("c,d\n7,8\n"), "c=7, d=8");
    }
}

#[test]
fn a_header_belongs_to_one_senders_address() {
    let mut rig = Rig::new();
    rig.send("a,b");
    rig.peer.set_port(5001);
    assert_eq!(rig.send("1,2"), "ch1=1, ch2=2");
    rig.peer.set_port(5000);
    assert_eq!(rig.send("1,2"), "a=1, b=2");
}

#[test]
fn a_line_of_text_is_rejected_until_it_proves_to_be_a_header() {
    let mut rig = Rig::new();
    rig.send("a,b");
    assert_eq!(
        (rig.reader.log().rejected(), rig.last_reason()),
        (1, Some(Reason::Unrecognised))
    );
    rig.send("1,2\na,b\n3,4");
    let log = rig.reader.log();
    assert_eq!(
        (
            log.rejected(),
            log.last_rejected(),
            log.reasons().count(),
            log.rejects()
        ),
        (0, None, 0, vec![])
    );
}

#[test]
fn columns_win_over_a_header() {
    let columns = ["time", "", "force (N)"].map(String::from).into();
    check_with(
        &ReadOptions {
            columns,
            ..ReadOptions::default()
        },
        &[
            ("1,2,3,4", "force=3 N, ch4=4"),
            ("a,b,c\n1,2,3", "force=3 N"),
            ("1,hold,3", "force=3 N"),
            ("v:1", "v=1"),
        ],
    );
}

#[test]
fn frames() {
    check(&[
        (
            "/*1,2*//*3,4*/ /*5,6*/",
            "ch1=1, ch2=2, ch1=3, ch2=4, ch1=5, ch2=6",
        ),
        ("$1 2;$3 4;", "ch1=1, ch2=2, ch1=3, ch2=4"),
        ("9,9*//*5,6*/", "ch1=5, ch2=6"),
        ("9,9;$5,6;", "ch1=5, ch2=6"),
        ("//*5,6*/", "ch1=5, ch2=6"),
        ("/*1,2*/7,8/*3,4*/9", "ch1=1, ch2=2, ch1=3, ch2=4"),
        ("10:00:00.000 -> /*1;2,5*/", "ch1=1, ch2=2.5"),
        ("a,b\n1,2\n5,6*/\n/*7,8", "a=1, b=2"),
        ("a,b,c\n/*1,2/*3,4*/", ""),
    ]);
    assert_eq!(Rig::new().trickle("/*1*/$2;/*3"), "ch1=1, ch1=2");
}
