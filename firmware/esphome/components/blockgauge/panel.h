// The component: it listens for a daemon, paints what that sends, and reports the buttons that are held.
#pragma once

#include <memory>
#include <vector>

#include "esphome/core/component.h"
#include "esphome/core/defines.h"
#include "painter.h"
#include "peer.h"
#ifdef USE_BINARY_SENSOR
#include "esphome/components/binary_sensor/binary_sensor.h"
#endif
#ifdef USE_OTA_STATE_LISTENER
#include "esphome/components/ota/ota_backend.h"
#endif
#ifdef USE_TOUCHSCREEN
#include "esphome/components/touchscreen/touchscreen.h"
#endif

namespace esphome::blockgauge {

class Panel :
#ifdef USE_OTA_STATE_LISTENER
    public ota::OTAGlobalStateListener,
#endif
#ifdef USE_TOUCHSCREEN
    public touchscreen::TouchListener,
#endif
    public Component {
 public:
  Panel(display::Display *display, bool is_big_endian, const char *key) : painter_(display, is_big_endian), key_(key) {}

  void set_port(uint16_t port) { port_ = port; }
  float get_setup_priority() const override { return setup_priority::AFTER_WIFI; }
  void setup() override;
  void loop() override;
  void dump_config() override;
  void on_shutdown() override { unlink_(); }

#ifdef USE_BINARY_SENSOR
  void add_button(binary_sensor::BinarySensor *sensor, uint8_t bit) {
    sensor->add_on_state_callback([this, bit](bool is_down) { hold_(is_down ? held_ | bit : held_ & ~bit, touched_); });
  }
#endif
#ifdef USE_OTA_STATE_LISTENER
  // An update stops the main loop, which would leave an old picture looking live.
  void on_ota_global_state(ota::OTAState, float, uint8_t, ota::OTAComponent *) override { unlink_(); }
#endif
#ifdef USE_TOUCHSCREEN
  void touch(touchscreen::TouchPoint point) override { hold_(held_, button_at_(point.x, point.y)); }
  void release() override { hold_(held_, 0); }
#endif

 protected:
  void serve_daemon_();
  void check_candidates_();
  void accept_();
  void unlink_();
  void hold_(uint8_t held, uint8_t touched);
  uint8_t button_at_(int x, int y) const;

  Painter painter_;
  const char *key_;
  uint16_t port_ = 0;
  std::unique_ptr<socket::ListenSocket> listener_;
  /// The peer that has proved the key, and those that have yet to, oldest first.
  std::unique_ptr<Peer> daemon_;
  std::vector<std::unique_ptr<Peer>> candidates_;
  /// The daemon's commands that mark its picture as old.
  std::vector<uint8_t> notice_;
  /// The buttons that are held on the board, and on the touchscreen.
  uint8_t held_ = 0, touched_ = 0;
};

}  // namespace esphome::blockgauge
