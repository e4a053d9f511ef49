# The Cheap Yellow Display, ESP32-2432S028R: 320 x 240 pixels and a resistive touchscreen.
esp32:
  variant: esp32

spi:
  - { id: display_bus, clk_pin: GPIO14, mosi_pin: GPIO13 }
  - { id: touch_bus, clk_pin: GPIO25, mosi_pin: GPIO32, miso_pin: GPIO39 }

display:
  - platform: mipi_spi
    # Boards with USB-C may need ESP32-2432S028-7789, or ESP32-2432S028-9342 with a rotation of 0 or 180.
    model: ESP32-2432S028
    spi_id: display_bus
    enable_pin: GPIO21 # The backlight.
    rotation: 90

touchscreen:
  - platform: xpt2046
    id: touch
    spi_id: touch_bus
    cs_pin: GPIO33
    transform: { swap_xy: true }
    # A typical range is enough for touches that only choose a third of the screen.
    calibration: { x_min: 200, x_max: 3800, y_min: 200, y_max: 3800 }

blockgauge:
  touchscreen_id: touch
