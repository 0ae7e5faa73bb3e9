// SPDX-License-Identifier: GPL-2.0
#include "guest/pause_log.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace rxelab {
namespace {

constexpr uint16_t pfc_opcode = 0x0101;
constexpr int socket_buffer_bytes = 64 << 20;

// What follows the Ethernet header, in network order.
struct PfcFrame {
  uint16_t opcode;
  uint16_t priorities;
  std::array<uint16_t, 8> quanta;
};

void set_option(const Descriptor& socket, int option, int value) {
  checked(setsockopt(socket.get(), SOL_SOCKET, option, &value, sizeof(value)), "setsockopt");
}

Descriptor open_pause_socket() {
  Descriptor frames(
      socket(AF_PACKET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, htons(ETH_P_PAUSE)),
      "cannot open a packet socket");
  set_option(frames, SO_TIMESTAMPNS, 1);
  set_option(frames, SO_RCVBUFFORCE, socket_buffer_bytes);
  return frames;
}

timespec timestamp_of(msghdr& message) {
  const cmsghdr* control = CMSG_FIRSTHDR(&message);
  if (!control || control->cmsg_type != SCM_TIMESTAMPNS) throw Error("a frame has no timestamp");
  timespec stamp{};
  std::memcpy(&stamp, CMSG_DATA(control), sizeof(stamp));
  return stamp;
}

}  // namespace

PauseLog::PauseLog(const Topology& topology, const Fabric& fabric) {
  for (NodeId id = 0; id < topology.nodes.size(); id++) {
    fabric.enter(id);
    sockets_.push_back(open_pause_socket());
    poller_.add(sockets_.back().get(), id);
  }
}

bool PauseLog::receive(NodeId node, const FabricClock& clock) {
  PfcFrame frame{};
  sockaddr_ll from{};
  iovec data{&frame, sizeof(frame)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(timespec))> control{};
  msghdr message{&from, sizeof(from), &data, 1, control.data(), control.size(), 0};
  const ssize_t size = recvmsg(sockets_[node].get(), &message, 0);
  if (size < 0 && errno == EAGAIN) return false;
  if (checked(size, "cannot receive a pause frame") != sizeof(frame) ||
      ntohs(frame.opcode) != pfc_opcode)
    return true;

  const size_t port = port_of(from.sll_ifindex);
  const int64_t time_ns = clock.from_realtime(timestamp_of(message));
  for (size_t priority = 0; priority < frame.quanta.size(); priority++) {
    if (!(ntohs(frame.priorities) & 1U << priority)) continue;
    const bool paused = frame.quanta[priority] != 0;
    const std::tuple queue(node, port, priority);
    const bool changed =
        paused ? paused_since_.try_emplace(queue, time_ns).second : paused_since_.erase(queue) > 0;
    if (changed) events_.push_back({static_cast<uint64_t>(time_ns), node, port, paused});
  }
  return true;
}

void PauseLog::collect(const FabricClock& clock) {
  for (const NodeId node : poller_.ready())
    while (receive(node, clock)) continue;
}

bool PauseLog::has_pause_since(int64_t time_ns) const {
  return std::ranges::any_of(paused_since_,
                             [&](const auto& pause) { return pause.second <= time_ns; });
}

std::vector<PauseEvent> PauseLog::finish(const FabricClock& clock) {
  collect(clock);
  for (NodeId node = 0; node < sockets_.size(); node++) {
    tpacket_stats statistics{};
    socklen_t size = sizeof(statistics);
    checked(getsockopt(sockets_[node].get(), SOL_PACKET, PACKET_STATISTICS, &statistics, &size),
            "getsockopt");
    if (statistics.tp_drops > 0)
      throw Error(fmt::format("node {} received {} pause frames more than its log could hold", node,
                              statistics.tp_drops));
  }
  std::ranges::stable_sort(events_, {}, [](const PauseEvent& event) {
    return std::tuple(event.time_ns, event.node, event.port);
  });
  return std::move(events_);
}

}  // namespace rxelab
