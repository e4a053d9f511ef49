# The component as a Linux program. Its ports and size come from the environment, and commands from standard input.
esphome:
  name: host-panel
  build_flags: ["-O0", "-g0", "-fsanitize=address", "-D_GLIBCXX_ASSERTIONS"]
  on_boot:
    priority: 900
    then:
      lambda: |-
        id(panel).set_port(atoi(getenv("PORT")));
        id(updater).set_port(atoi(getenv("OTA_PORT")));
        id(screen).set_dimensions(atoi(getenv("WIDTH")), atoi(getenv("HEIGHT")));
        // ESPHome does not count a sensor's first state as a change.
        for (auto *button : {id(left_button), id(right_button), id(fire_button), id(back_button)})
          button->publish_initial_state(false);
        fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  includes: [<fcntl.h>, <unistd.h>]
host:
logger:
ota: [{ platform: esphome, id: updater }]
external_components: [source: ../components, source: components]

display:
  - { platform: snapshot, id: screen, dimensions: 320x240 }
touchscreen:
  - { platform: finger, id: glass, calibration: { x_min: 0, x_max: 100, y_min: 0, y_max: 100 } }
binary_sensor:
  - { platform: template, id: left_button }
  - { platform: template, id: right_button }
  - { platform: template, id: fire_button }
  - { platform: template, id: back_button }

blockgauge:
  id: panel
  key: correct horse battery
  touchscreen_id: glass
  left: left_button
  right: right_button
  fire: fire_button
  back: back_button

# A command is three bytes: a letter and two numbers.
interval:
  - interval: 10ms
    then:
      lambda: |-
        uint8_t command[3];
        if (read(STDIN_FILENO, command, 3) != 3)
          return;
        binary_sensor::BinarySensor *buttons[] = {id(left_button), id(right_button), id(fire_button), id(back_button)};
        if (command[0] == 'b')
          buttons[command[1]]->publish_state(command[2]);
        if (command[0] == 't')
          id(glass).tap(command[1], command[2]);
        if (command[0] == 's')
          id(screen).take_snapshot("screen.bmp");
