# The LilyGO T-Display: 240 x 135 pixels. One button turns the page, and the other acknowledges.
esp32:
  variant: esp32

spi: { clk_pin: GPIO18, mosi_pin: GPIO19 }

display:
  - platform: mipi_spi
    model: T-DISPLAY
    cs_pin: { number: GPIO5, ignore_strapping_warning: true }
    reset_pin: GPIO23
    enable_pin: GPIO4 # The backlight.
    data_rate: 40MHz
    rotation: 90

binary_sensor:
  - platform: gpio
    id: button_1
    pin: { number: GPIO35, inverted: true }
    filters: [delayed_on_off: 20ms]
  - platform: gpio
    id: button_2
    pin: { number: GPIO0, inverted: true, mode: input_pullup, ignore_strapping_warning: true }
    filters: [delayed_on_off: 20ms]

blockgauge:
  right: button_1
  fire: button_2
