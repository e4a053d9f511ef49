#pragma once

#include "esphome/components/touchscreen/touchscreen.h"

namespace esphome::finger {

class Finger : public touchscreen::Touchscreen {
 public:
  /// Touches a point until the next poll.
  void tap(int x, int y) { point_ = {x, y}; }

 protected:
  void update_touches() override {
    if (const auto point = std::exchange(point_, std::nullopt))
      add_raw_touch_position_(0, point->first, point->second);
  }

  std::optional<std::pair<int, int>> point_;
};

}  // namespace esphome::finger
