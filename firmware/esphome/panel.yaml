# A Blockgauge panel. Choose a file in boards/, put the four secrets in secrets.yaml, and run: esphome run panel.yaml
esphome:
  name: bench-panel
packages: [!include boards/cyd.yaml]
external_components: [source: components]
blockgauge:
  key: !secret panel_key
wifi:
  ssid: !secret wifi_ssid
  password: !secret wifi_password
  power_save_mode: none # A sleeping radio delays frames.
ota: [{ platform: esphome, password: !secret ota_password }]
logger:
