// Runs the daemon's drawing commands on a display, through a buffer of 16 tiles.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "esphome/components/display/display.h"
#include "esphome/core/helpers.h"

namespace esphome::blockgauge {

class Painter {
 public:
  Painter(display::Display *display, bool is_big_endian) : display_(display), is_big_endian_(is_big_endian) {}

  int width() const { return display_->get_width(); }
  int height() const { return display_->get_height(); }

  /// Returns false at a command that is cut short or would paint outside the display.
  bool run(std::span<const uint8_t> commands) {
    rest_ = commands;
    is_valid_ = true;
    while (is_valid_ && !rest_.empty()) {
      const int count = byte_(), x = word_(), y = word_();
      if (count == 0) {
        const int w = word_(), h = word_(), color = word_();
        is_valid_ = is_valid_ && fill(x, y, w, h, color);
      } else {
        is_valid_ = is_valid_ && count <= MAX_RUN && fits_(x, y, 8 * count, 8);
        for (int tile = 0; is_valid_ && tile < count; tile++)
          unpack_tile_(pixels_ + 8 * tile, 8 * count);
        if (is_valid_)
          draw_(x, y, 8 * count, 8);
      }
    }
    return is_valid_;
  }

  /// Fills a rectangle with an RGB565 colour, unless it is off the display.
  bool fill(int x, int y, int w, int h, uint16_t color) {
    if (w < 1 || w > PIXELS || !fits_(x, y, w, h))
      return false;
    std::fill_n(pixels_, PIXELS, in_display_order_(color));
    for (int done = 0; done < h; done += PIXELS / w)
      draw_(x, y + done, w, std::min(h - done, PIXELS / w));
    return true;
  }

 protected:
  static constexpr int MAX_RUN = 16, MAX_COLORS = 16, PIXELS = MAX_RUN * 64;

  void unpack_tile_(uint16_t *corner, int stride) {
    uint16_t colors[MAX_COLORS] = {};
    const unsigned count = byte_();
    is_valid_ = is_valid_ && count >= 1 && count <= MAX_COLORS;
    if (!is_valid_)
      return;
    for (unsigned i = 0; i < count; i++)
      colors[i] = in_display_order_(word_());
    const int depth = std::bit_width(count - 1);
    for (int y = 0; y < 8; y++) {
      uint32_t bits = 0;
      for (int i = 0; i < depth; i++)
        bits = bits << 8 | byte_();
      for (int x = 7; x >= 0; x--, bits >>= depth)
        corner[y * stride + x] = colors[bits & ((1 << depth) - 1)];
    }
  }

  uint8_t byte_() {
    is_valid_ = is_valid_ && !rest_.empty();
    if (!is_valid_)
      return 0;
    const uint8_t byte = rest_.front();
    rest_ = rest_.subspan(1);
    return byte;
  }

  uint16_t word_() {
    const uint8_t low = byte_();
    return low | byte_() << 8;
  }

  bool fits_(int x, int y, int w, int h) const { return x + w <= width() && y + h <= height(); }

  uint16_t in_display_order_(uint16_t color) const {
    return is_big_endian_ ? convert_big_endian(color) : convert_little_endian(color);
  }

  void draw_(int x, int y, int w, int h) {
    display_->draw_pixels_at(x, y, w, h, reinterpret_cast<const uint8_t *>(pixels_), display::COLOR_ORDER_RGB,
                             display::COLOR_BITNESS_565, is_big_endian_);
  }

  display::Display *display_;
  bool is_big_endian_;
  std::span<const uint8_t> rest_;
  bool is_valid_ = true;
  alignas(4) uint16_t pixels_[PIXELS];
};

}  // namespace esphome::blockgauge
