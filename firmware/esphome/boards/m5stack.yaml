# The M5Stack Core Basic or Gray: 320 x 240 pixels, with buttons for left, fire and right.
esp32:
  variant: esp32

spi: { clk_pin: GPIO18, mosi_pin: GPIO23 }

display:
  - platform: mipi_spi
    model: M5CORE
    enable_pin: GPIO32 # The backlight.
    invert_colors: true # It is false for the TN screen of early boards.
    data_rate: 40MHz

# The delay also hides the short false pulses that the Wi-Fi radio causes on GPIO39.
binary_sensor:
  - platform: gpio
    id: button_a
    pin: { number: GPIO39, inverted: true }
    filters: [delayed_on_off: 20ms]
  - platform: gpio
    id: button_b
    pin: { number: GPIO38, inverted: true }
    filters: [delayed_on_off: 20ms]
  - platform: gpio
    id: button_c
    pin: { number: GPIO37, inverted: true }
    filters: [delayed_on_off: 20ms]

blockgauge:
  left: button_a
  fire: button_b
  right: button_c
