//! What sketches and firmware print, and the sentences among it.

use super::{Format, check, check_no_channel, check_with, fixed};

#[test]
fn sensor_sketches() {
    check(&[
        (
            "Humidity: 45.00%  Temperature: 22.00°C 71.60°F  Heat index: 21.50°C 70.70°F",
            "Humidity=45 %, Temperature=22 °C, Heat index=21.5 °C",
        ),
        (
            "Humidity: 45.00 %\tTemperature: 22.00 *C 71.60 *F",
            "Humidity=45 %, Temperature=22 *C",
        ),
        (
            "Acceleration X: 0.12, Y: -0.30, Z: 9.79 m/s^2",
            "Acceleration X=0.12, Y=-0.3, Z=9.79 m/s^2",
        ),
        (
            "AcX = 1204 | AcY = -88 | Tmp = 24.53 | GyX = -3",
            "AcX=1204, AcY=-88, Tmp=24.53, GyX=-3",
        ),
        (
            "Bus Voltage:   4.98 V\nCurrent:       12.40 mA",
            "Bus Voltage=4.98 V, Current=12.4 mA",
        ),
        ("Temperature: 24.31 degC", "Temperature=24.31 degC"),
        (
            "Temperature: 24.31 deg C, Humidity: 40 % RH",
            "Temperature=24.31 deg C, Humidity=40 % RH",
        ),
        ("CO2: 412ppm, TVOC: 3ppb", "CO2=412 ppm, TVOC=3 ppb"),
        (
            "PM2.5: 12 µg/m³; PM10: 19 ug/m3",
            "PM2.5=12 µg/m³, PM10=19 ug/m3",
        ),
        ("sensor = 512\t output = 127", "sensor=512, output=127"),
        ("Distance in cm: 37", "Distance in cm=37"),
        ("State of charge: 81%", "State of charge=81 %"),
        (
            "Signal strength (RSSI):-61 dBm",
            "Signal strength (RSSI)=-61 dBm",
        ),
        (
            "one reading:\t12.3\t| average:\t12.1",
            "one reading=12.3, average=12.1",
        ),
        ("R: 120 G: 80 B: 33 C: 260", "R=120, G=80, B=33, C=260"),
        (
            "T=21.5C / H=40% - P=1013hPa",
            "T=21.5 C, H=40 %, P=1013 hPa",
        ),
        (
            "gain: -3dB, load: 5A, pitch: .5°",
            "gain=-3 dB, load=5 A, pitch=0.5 °",
        ),
        ("Raw: 512 (2.5 V), Mode: auto", "Raw=512"),
        (
            "Core 0:   +45.0°C  (high = +80.0°C, crit = +100.0°C)",
            "Core 0=45 °C",
        ),
        ("Weight:    56.78  g", "Weight=56.78 g"),
        ("Distance: 37 cm.", "Distance=37 cm"),
        ("(x=1, y=2)", "x=1, y=2"),
        ("X=1Y=2", "X=1, Y=2"),
        (">pitch:1.5,roll:-2", "pitch=1.5, roll=-2"),
        (
            "Température: 21.5 °C, 湿度: 40 %",
            "Température=21.5 °C, 湿度=40 %",
        ),
        ("level=info msg=\"pump: 3 on\" flow=2.5", "flow=2.5"),
        ("DHT22, OK, rh: 40", "rh=40"),
    ]);
}

#[test]
fn a_word_between_two_pairs_is_a_unit_or_starts_the_next_label() {
    check(&[
        ("Temp: 21 C Hum: 40 %", "Temp=21 C, Hum=40 %"),
        ("Speed: 5 knots Heading: 270", "Speed=5 knots, Heading=270"),
        ("U: 12 Volts I: 2 Amps", "U=12 Volts, I=2 Amps"),
        ("Probe 1:48 Probe 2:50", "Probe 1=48, Probe 2=50"),
        ("acc x: 1 acc y: 2", "acc x=1, acc y=2"),
        ("Temp: 21 Heat index: 22", "Temp=21, Heat index=22"),
        ("set: 21  raw value: 22", "set=21, raw value=22"),
        ("a: 1 b : 2", "a=1, b=2"),
        ("mode: fast gain: 2", "gain=2"),
    ]);
}

#[test]
fn a_label_before_pairs_keeps_their_names_apart() {
    check(&[
        (
            "Accel: x=1 y=2\nGyro: x=3 y=4",
            "Accel.x=1, Accel.y=2, Gyro.x=3, Gyro.y=4",
        ),
        ("acc: X: 1 Y: 2  gyro: X: 3", "acc.X=1, acc.Y=2, gyro.X=3"),
        ("Accel: x=1", "Accel.x=1"),
        ("INFO: temp: 21", "temp=21"),
        ("n: 1  ssid:   rssi: -60", "n=1, rssi=-60"),
    ]);
}

#[test]
fn times_and_log_prefixes_are_no_part_of_a_name() {
    check(&[
        ("[  12.503] temp: 21", "temp=21"),
        ("[12503] temp=21", "temp=21"),
        ("12503\ttemp:21", "temp=21"),
        ("10:00:01 temp=21", "temp=21"),
        ("2024-03-01 10:00:00 temp: 21", "temp=21"),
        ("2024-03-01T10:00:00Z temp=21", "temp=21"),
        ("time=2024-03-01 10:00:00 temp=21", "temp=21"),
        ("Time: 1234 ms, temp: 21", "temp=21"),
        ("I (10:00:01.250) adc: raw: 812", "raw=812"),
        ("09:15:00.001 -> W (77) adc: 1,2", "ch1=1, ch2=2"),
        (
            "[  1234][I][main.cpp:20] loop(): heap: 201344",
            "heap=201344",
        ),
        ("\x1b[1;33mvbat:\x1b[0m 3.7\x1b[m V", "vbat=3.7 V"),
    ]);
}

#[test]
fn faults_and_decimal_commas() {
    check(&[
        (
            "Humidity: nan%  Temperature: NAN°C",
            "Humidity=fault %, Temperature=fault °C",
        ),
        (
            "a: -inf, b: Infinity, c: OVF, d: 1e999",
            "a=fault, b=fault, c=fault, d=fault",
        ),
        (
            "r: -9.9E37 Ohm, v: 9.91E+37, w: 9.90000030E+37",
            "r=fault Ohm, v=fault, w=fault",
        ),
        ("T: 21,5 °C, rF: 40,25%", "T=21.5 °C, rF=40.25 %"),
        ("a:1,2b:3", "a=1, 2b=3"),
    ]);
    check_no_channel(&["T: 21,5", "T: 21,5 H: 40", "2,45 bar", "big: 1,234,567 B"]);
}

#[test]
fn alternating_names_and_lone_numbers() {
    check(&[
        ("temp 21.5 hum 40", "temp=21.5, hum=40"),
        ("temp,21.5,hum,nan", "temp=21.5, hum=fault"),
        (
            "Feeder speed\t1480\tLoad\t0.7",
            "Feeder speed=1480, Load=0.7",
        ),
        ("in 5 out 3", "in=5, out=3"),
        ("25.03 g", "ch1=25.03 g"),
        ("+00056.78  kg", "ch1=56.78 kg"),
        ("81%", "ch1=81 %"),
        ("Mass:\n25.03 g", "Mass=25.03 g"),
    ]);
    check_with(
        &fixed(Format::Pairs),
        &[("m v=1", "m v=1"), ("5", "ch1=5"), ("1,2", "")],
    );
}

#[test]
fn damage_costs_a_name_but_not_a_value() {
    check(&[
        (&b"T: 21.5\xb0C, PM: 12 \xb5g/m\xb3"[..], "T=21.5, PM=12"),
        (b"23.5\xb0C", "ch1=23.5"),
        (b"Temp\xe9rature: 21, rh: 40", "rh=40"),
        (b"speed: 12\xff4", ""),
        (b"\x8c\xe2\xfe:1,n:3", ""),
        (b"7\xfe\xfa\xc0", ""),
    ]);
}

#[test]
fn sentences_make_no_channel() {
    check_no_channel(&[
        "Failed to read from DHT sensor!",
        "Attempting MQTT connection...failed, rc=-2 try again in 5 seconds",
        "Could not connect to the broker, error: 5",
        "Error: 3 retries failed",
        "Error: sensor 2 not found",
        "Error: failed to read register: 5",
        "Found 3 devices",
        "Infinity reached",
        "Attempt 2 of 5",
        "Retrying... 5",
        "Going to sleep for 10 seconds",
        "Progress: 3 of 10",
        "Listening on localhost:8080",
        "Connected to 192.0.2.5:1883",
        "192.0.2.5:1883",
        "Broker: mqtt.example.com:1883",
        "URL: http://example.com:8080/x",
        "Started at 12:30",
        "Started at 12:30:45",
        "Uptime: 5 h 30 min",
        "Accel: 0.1, 0.2, 9.8",
        "Accel: 0.1 0.2 9.8",
        "Guru Meditation Error: Core  1 panic'ed (LoadProhibited). Exception was unhandled.",
        "PC      : 0x400d1234  PS      : 0x00060030  A0      : 0x800d5678",
        "Backtrace: 0x400d1234:0x3ffb1f80 0x400d5678:0x3ffb1fa0",
        "MicroPython v1.22.1 on 2024-01-05; Raspberry Pi Pico with RP2040",
        "  File \"main.py\", line 12, in <module>",
        "OSError: [Errno 5] EIO",
        "main.c:42: error: expected ';'",
        "00:00:00.052 Project tasmota - Tasmota Version 13.4.0(release)",
        "I (29) boot: chip revision: 3",
        "+CSQ: 21,0",
        "ST,+00056.78  g",
        "S S      25.03 g",
        "KEYSIGHT,34461A,MY12345678,A.02.14",
        "- 5",
    ]);
}

#[test]
fn a_number_is_a_whole_word() {
    check_no_channel(&[
        "I2C device: 0x3C",
        "id: 3FA2",
        "crc: 12ab",
        "MAC: 3C:71:BF:1A:2B:44",
        "MAC: AB:CD:12",
        "MAC:24:0A:C4:00:01:10",
        "AB:CD:EF:12:34:56",
        "IPv6: 2001:db8::1",
        "Screen: 800x600",
        "Up: 1h30m",
        "Clock: 12:30",
        "Uptime:12:30",
        "12:30:45",
        "Date: 1/3/2024",
        "Range: 10-20",
        "SDK: 1.0rc1",
        "SDK: 2.2-dev",
        "Firmware version: 2.4",
        "2024-03-01",
        "0x1F",
        "1.2.3",
        "nano",
    ]);
    check(&[("conversion: 2.4", "conversion=2.4")]);
}

#[test]
fn the_boot_rom_is_passed_over() {
    let esp8266 = " ets Jan  8 2013,rst cause:2, boot mode:(3,6)\n\nload 0x4010f000, len 3460, room 16 \ntail 4\nchksum 0xcc\nho 0 tail 12 room 4\ncsum 0xc9";
    let esp32_c3 = "ESP-ROM:esp32c3-api1-20210207\nrst:0x1 (POWERON),boot:0xc (SPI_FAST_FLASH_BOOT)\nSPIWP:0xee\nmode:QIO, clock div:1\nload:0x3fcd5810,len:1080\nclk_drv:0x00,q_drv:0x00\nentry 0x403cc710";
    for boot in [esp8266, esp32_c3] {
        let mut rig = super::Rig::new();
        assert_eq!(rig.send(boot), "");
        assert_eq!(rig.reader.log().rejected(), 0);
    }
    check(&[("tail: 4\nentry:7\nmode:2", "tail=4, entry=7, mode=2")]);
}
