use blockgauge_gauges::{link::Input, wire::Header};
use blockgauge_panel::Buttons;

use crate::rig::{Rig, TICK};

const ALL: [Buttons; 4] = [Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE, Buttons::BACK];

fn inputs_of_each_button(header: Header) -> Vec<Input> {
    let mut rig = Rig::linked(header);
    ALL.into_iter().for_each(|button| rig.tap(button));
    rig.inputs
}

#[test]
fn on_gauges_they_turn_pages_and_acknowledge_what_is_shown() {
    assert_eq!(
        inputs_of_each_button(Header::default()),
        [Input::Turn(-1), Input::Turn(1), Input::Back]
    );
    assert_eq!(
        inputs_of_each_button(Header {
            alarm: true,
            last_event: 7,
            ..Header::default()
        }),
        [
            Input::Turn(-1),
            Input::Turn(1),
            Input::Acknowledge(7),
            Input::Back
        ]
    );
}

#[test]
fn on_a_demo_fire_starts_the_game() {
    assert_eq!(
        inputs_of_each_button(Header {
            game: true,
            ..Header::default()
        }),
        [
            Input::Turn(-1),
            Input::Turn(1),
            Input::Buttons(8),
            Input::Buttons(0),
            Input::Back
        ]
    );
}

#[test]
fn in_a_game_all_four_play_and_their_state_is_repeated() {
    let playing = Header {
        game: true,
        playing: true,
        ..Header::default()
    };
    let mut inputs = inputs_of_each_button(playing);
    inputs.retain(|&input| input != Input::Buttons(0));
    assert_eq!(inputs, ALL.map(|button| Input::Buttons(button.0)));

    let mut rig = Rig::linked(playing);
    rig.inputs.clear();
    rig.run(1000);
    assert_eq!(rig.inputs, [Input::Buttons(0); 4]);
}

#[test]
fn a_player_who_keeps_firing_does_not_acknowledge_an_alarm_unseen() {
    let playing = Header {
        game: true,
        playing: true,
        ..Header::default()
    };
    let mut rig = Rig::linked(playing);
    rig.run(5000);
    rig.show(
        Header {
            alarm: true,
            last_event: 1,
            ..playing
        },
        "alarm",
    );
    for _ in 0..50 {
        rig.tap(Buttons::FIRE);
    }
    assert!(!rig.inputs.contains(&Input::Acknowledge(1)));
    rig.run(2000);
    rig.tap(Buttons::FIRE);
    assert!(rig.inputs.contains(&Input::Acknowledge(1)));
}

#[test]
fn a_bouncing_contact_turns_one_page() {
    let mut rig = Rig::linked(Header::default());
    for contacts in [
        Buttons::RIGHT,
        Buttons::NONE,
        Buttons::RIGHT,
        Buttons::RIGHT,
    ] {
        rig.contacts = contacts;
        rig.run(TICK);
    }
    assert_eq!(rig.inputs, [Input::Turn(1)]);
}
