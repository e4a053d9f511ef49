// One TCP connection to the panel: its greeting, and its framed and authenticated messages.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <span>

#include "esphome/components/hmac_sha256/hmac_sha256.h"
#include "esphome/components/socket/socket.h"
#include "esphome/core/hal.h"
#include "esphome/core/helpers.h"

namespace esphome::blockgauge {

using Bytes = std::span<const uint8_t>;

class Peer {
 public:
  /// Greets a peer that has just connected.
  Peer(std::unique_ptr<socket::Socket> socket, const char *key, bool is_busy) : socket_(std::move(socket)), key_(key) {
    const int yes = 1;
    socket_->setsockopt(IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    socket_->getpeername_to(address);
    has_failed_ = socket_->setblocking(false) != 0 || !random_bytes(nonces_, NONCE);
    uint8_t greeting[6 + NONCE] = {'B', 'G', 'T', 'P', VERSION, is_busy};
    memcpy(greeting + 6, nonces_, NONCE);
    write_(greeting);
  }

  /// Returns the body of the next message, once all of it has arrived and its tag is right.
  optional<Bytes> receive() {
    if (!read_(nonces_ + NONCE, nonce_length_, NONCE) || !read_(message_, message_length_, 2))
      return {};
    const size_t length = message_[0] | message_[1] << 8;
    has_failed_ = length > MAX_BODY;
    if (!read_(message_, message_length_, 2 + length + TAG_LENGTH))
      return {};
    message_length_ = 0;
    const Bytes body(message_ + 2, length);
    // The comparison takes the same time wherever the tags differ.
    uint8_t tag[32], difference = 0;
    sign_(FROM_DAEMON, received_++, body, tag);
    for (size_t i = 0; i < TAG_LENGTH; i++)
      difference |= tag[i] ^ message_[2 + length + i];
    if (difference == 0)
      return body;
    // An empty message with a tag of zeros tells a daemon that its key is not this one.
    const uint8_t refusal[2 + TAG_LENGTH] = {};
    write_(refusal);
    has_failed_ = true;
    return {};
  }

  template<size_t N> void send(const uint8_t (&body)[N]) {
    uint8_t message[2 + N + 32] = {N, 0};
    memcpy(message + 2, body, N);
    sign_(FROM_PANEL, sent_++, body, message + 2 + N);
    write_({message, 2 + N + TAG_LENGTH});
  }

  /// Gives the peer another SILENCE_MS.
  void renew() { heard_at_ = millis(); }

  /// Whether the connection has closed, broken the protocol or been silent for too long.
  bool is_lost() const { return has_failed_ || millis() - heard_at_ > SILENCE_MS; }

  char address[socket::SOCKADDR_STR_LEN];

 protected:
  static constexpr uint8_t VERSION = 1, FROM_DAEMON = 0, FROM_PANEL = 1;
  static constexpr size_t NONCE = 16, TAG_LENGTH = 16, MAX_BODY = 1400;
  static constexpr uint32_t SILENCE_MS = 2500;

  /// Reads without waiting until `buffer` has `wanted` bytes, and returns whether it has.
  bool read_(uint8_t *buffer, size_t &length, size_t wanted) {
    while (!has_failed_ && length < wanted) {
      const ssize_t count = socket_->read(buffer + length, wanted - length);
      if (count < 0 && errno == EWOULDBLOCK)
        return false;
      has_failed_ = count <= 0;
      length += std::max<ssize_t>(count, 0);
    }
    return !has_failed_;
  }

  /// A panel sends so little that a full socket means a dead link.
  void write_(Bytes bytes) {
    has_failed_ = has_failed_ || socket_->send(bytes.data(), bytes.size(), MSG_NOSIGNAL) != ssize_t(bytes.size());
  }

  void sign_(uint8_t direction, uint64_t number, Bytes body, uint8_t *digest) const {
    number = convert_little_endian(number);
    hmac_sha256::HmacSHA256 hmac;
    hmac.init(key_, strlen(key_));
    hmac.add(nonces_, sizeof nonces_);
    hmac.add(&direction, 1);
    hmac.add(reinterpret_cast<const uint8_t *>(&number), sizeof number);
    hmac.add(body.data(), body.size());
    hmac.calculate();
    hmac.get_bytes(digest);
  }

  std::unique_ptr<socket::Socket> socket_;
  const char *key_;
  /// The panel's nonce, and then the peer's.
  uint8_t nonces_[2 * NONCE];
  uint8_t message_[2 + MAX_BODY + TAG_LENGTH];
  size_t nonce_length_ = 0, message_length_ = 0;
  uint64_t received_ = 0, sent_ = 0;
  uint32_t heard_at_ = millis();
  bool has_failed_;
};

}  // namespace esphome::blockgauge
