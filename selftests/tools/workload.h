// SPDX-License-Identifier: GPL-2.0
// What the two ends of a traffic run must agree on.
#pragma once

#include <cstdint>
#include <stdexcept>

namespace rxetest {

enum class Transport { rc, uc, ud };
enum class Verb { write, read, send, fetch_add, compare_swap };

struct Workload {
  Transport transport = Transport::rc;
  Verb verb = Verb::write;
  std::uint32_t size = 65536;
  std::uint32_t depth = 8;
  std::uint32_t mtu = 1024;
  std::uint32_t ip_version = 4;
  std::uint32_t traffic_class = 0;
  std::uint32_t service_level = 0;
  std::uint32_t timeout = 18;
  std::uint32_t retries = 6;
  std::uint32_t rnr_retries = 7;
  std::uint32_t rnr_timer = 12;

  [[nodiscard]] bool reliable() const { return transport == Transport::rc; }
  [[nodiscard]] bool atomic() const {
    return verb == Verb::fetch_add || verb == Verb::compare_swap;
  }

  // Unreliable messages carry their number as immediate data, so each takes a receive.
  [[nodiscard]] bool takes_receives() const { return verb == Verb::send || !reliable(); }

  // Nothing holds an unreliable sender back, so its target needs room to fall behind.
  [[nodiscard]] std::uint32_t target_slots() const { return 2 * depth + (reliable() ? 0 : 256); }

  void validate() const {
    if (size == 0 || depth == 0 || depth > 4096 || std::uint64_t{size} * target_slots() > 1U << 30)
      throw std::invalid_argument(
          "size and depth must be positive and need at most 1 GiB of buffers");
    if (atomic() && size != sizeof(std::uint64_t))
      throw std::invalid_argument("an atomic's size is 8");
    if (transport == Transport::ud && (verb != Verb::send || size > mtu))
      throw std::invalid_argument("UD carries only sends that fit the MTU");
    if (transport == Transport::uc && verb != Verb::send && verb != Verb::write)
      throw std::invalid_argument("UC carries only sends and writes");
  }
};

}  // namespace rxetest
