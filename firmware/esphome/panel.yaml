esphome:
  name: bench-panel
packages: [!include boards/cyd.yaml] # Or t-display.yaml, or m5stack.yaml.
external_components: [source: components]
blockgauge:
  key: !secret panel_key
wifi:
  ssid: !secret wifi_ssid
  password: !secret wifi_password
  power_save_mode: none # A sleeping radio delays frames.
ota: [{ platform: esphome, password: !secret ota_password }]
logger:
