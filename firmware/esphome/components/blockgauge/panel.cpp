#include "panel.h"

#include "esphome/core/log.h"

namespace esphome::blockgauge {

static const char *const TAG = "blockgauge";

enum Kind : uint8_t { PICTURE_PART = 1, PICTURE_END, NOTICE, PANEL_SIZE = 0x80, PICTURE_SHOWN, BUTTONS_HELD };
enum Button : uint8_t { BUTTON_LEFT = 1, BUTTON_RIGHT = 2, BUTTON_FIRE = 8, BUTTON_BACK = 16 };

static constexpr size_t MAX_CANDIDATES = 3;
/// How long one pass may go on painting, before the other components get their turn.
static constexpr uint32_t PASS_MS = 15;

static constexpr uint16_t AMBER = 0xfd60;
static constexpr int SIGN_WIDTH = 27, SIGN_HEIGHT = 5, SIGN_SCALE = 4;
/// What the display says until its first link.
static const char SIGN[SIGN_HEIGHT][SIGN_WIDTH + 1] = {
    "#  #  ##    #   # #  # #  #",
    "## # #  #   #   # ## # # # ",
    "# ## #  #   #   # # ## ##  ",
    "#  # #  #   #   # #  # # # ",
    "#  #  ##    ### # #  # #  #",
};

void Panel::setup() {
  painter_.fill(0, 0, painter_.width(), painter_.height(), 0);
  for (int y = 0; y < SIGN_HEIGHT; y++) {
    for (int x = 0; x < SIGN_WIDTH; x++) {
      if (SIGN[y][x] == '#')
        painter_.fill(8 + SIGN_SCALE * x, 8 + SIGN_SCALE * y, SIGN_SCALE, SIGN_SCALE, AMBER);
    }
  }
#ifdef USE_OTA_STATE_LISTENER
  ota::get_global_ota_callback()->add_global_state_listener(this);
#endif

  sockaddr_storage storage;
  auto *address = reinterpret_cast<sockaddr *>(&storage);
  const socklen_t length = socket::set_sockaddr_any(address, sizeof storage, port_);
  const int yes = 1;
  listener_ = socket::socket_ip_loop_monitored(SOCK_STREAM, 0);
  if (!listener_ || listener_->setsockopt(SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      listener_->setblocking(false) != 0 || listener_->bind(address, length) != 0 || listener_->listen(4) != 0) {
    ESP_LOGE(TAG, "Cannot listen on port %u: %s", port_, strerror(errno));
    mark_failed();
  }
}

void Panel::dump_config() {
  ESP_LOGCONFIG(TAG, "Blockgauge panel: %dx%d pixels, port %u", painter_.width(), painter_.height(), port_);
}

void Panel::loop() {
  serve_daemon_();
  check_candidates_();
  accept_();
}

void Panel::serve_daemon_() {
  // Silence is checked before reading, so that a picture which waited out a stall is not shown as live.
  for (const uint32_t start = millis(); daemon_ && !daemon_->is_lost() && millis() - start < PASS_MS;) {
    const auto body = daemon_->receive();
    if (!body)
      break;
    const uint8_t kind = body->empty() ? 0 : body->front();
    if (kind == NOTICE) {
      notice_.assign(body->begin() + 1, body->end());
    } else if ((kind != PICTURE_PART && kind != PICTURE_END) || !painter_.run(body->subspan(1))) {
      unlink_();
    } else if (kind == PICTURE_END) {
      daemon_->renew();
      daemon_->send({PICTURE_SHOWN});
    }
  }
  if (daemon_ && daemon_->is_lost())
    unlink_();
}

void Panel::check_candidates_() {
  for (auto &peer : candidates_) {
    if (!peer->receive())
      continue;
    daemon_ = std::move(peer);
    candidates_.clear();
    const int w = painter_.width(), h = painter_.height();
    daemon_->send({PANEL_SIZE, uint8_t(w), uint8_t(w >> 8), uint8_t(h), uint8_t(h >> 8)});
    daemon_->renew();
    ESP_LOGI(TAG, "Linked to %s", daemon_->address);
    return;
  }
  std::erase_if(candidates_, [](const auto &peer) { return peer->is_lost(); });
}

void Panel::accept_() {
  auto socket = listener_->accept_loop_monitored(nullptr, nullptr);
  if (!socket)
    return;
  auto peer = std::make_unique<Peer>(std::move(socket), key_, daemon_ != nullptr);
  if (daemon_)
    return;
  // A host that keeps connecting pushes out its own connections, and not the daemon's.
  if (candidates_.size() == MAX_CANDIDATES) {
    const auto is_same_host = [&](const auto &other) { return strcmp(other->address, peer->address) == 0; };
    const auto own = std::ranges::find_if(candidates_, is_same_host);
    candidates_.erase(own == candidates_.end() ? candidates_.begin() : own);
  }
  candidates_.push_back(std::move(peer));
}

void Panel::unlink_() {
  if (!daemon_)
    return;
  ESP_LOGW(TAG, "Lost the link to %s", daemon_->address);
  daemon_.reset();
  painter_.run(notice_);
}

void Panel::hold_(uint8_t held, uint8_t touched) {
  held_ = held;
  touched_ = touched;
  if (daemon_)
    daemon_->send({BUTTONS_HELD, uint8_t(held | touched)});
}

uint8_t Panel::button_at_(int x, int y) const {
  if (3 * x < painter_.width())
    return BUTTON_LEFT;
  if (3 * x >= 2 * painter_.width())
    return BUTTON_RIGHT;
  return 3 * y < painter_.height() ? BUTTON_BACK : BUTTON_FIRE;
}

}  // namespace esphome::blockgauge
