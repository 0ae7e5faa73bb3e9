// SPDX-License-Identifier: GPL-2.0
#include "routes.h"

#include <algorithm>
#include <map>
#include <queue>

namespace rxelab {
namespace {

constexpr uint64_t reth_bytes = 16;

Path extended(const Path& path, const Port& port) {
  const uint64_t packet_ps = sending_ns((path_mtu + packet_overhead) * 1000, port.rate_bps);
  return {path.links + 1, path.base_rtt_ps + 2 * port.delay_ns * 1000 + packet_ps,
          std::min(path.bottleneck_bps, port.rate_bps)};
}

}  // namespace

uint64_t wire_bytes(uint64_t bytes) {
  const uint64_t padded = (bytes + 3) / 4 * 4;
  return padded + packets_of(bytes) * packet_overhead + reth_bytes;
}

uint64_t sending_ns(uint64_t bytes, uint64_t rate_bps) {
  return static_cast<__uint128_t>(bytes) * 8'000'000'000 / rate_bps;
}

// A host has one link, so no path can lead through it.
Routes::Routes(const Topology& topology, NodeId destination)
    : topology_(topology), destination_(destination), paths_(topology.nodes.size()) {
  std::queue<NodeId> frontier;
  for (frontier.push(destination); !frontier.empty(); frontier.pop()) {
    for (const Port& port : topology.nodes[frontier.front()].ports) {
      const Path offer = extended(paths_[frontier.front()], port);
      Path& known = paths_[port.peer];
      if (!reaches(port.peer)) {
        known = offer;
        frontier.push(port.peer);
      } else if (offer.links == known.links && offer.base_rtt_ps < known.base_rtt_ps) {
        known = offer;
      }
    }
  }
}

std::vector<size_t> Routes::next_ports(NodeId from) const {
  const auto& ports = topology_.nodes[from].ports;
  std::vector<size_t> indices;
  for (size_t index = 0; index < ports.size(); index++)
    if (paths_[ports[index].peer].links + 1 == paths_[from].links) indices.push_back(index);
  return indices;
}

Path longest_path(const Topology& topology) {
  const auto hosts = topology.hosts();
  Path longest;
  for (const NodeId destination : hosts) {
    const Routes routes(topology, destination);
    for (const NodeId source : hosts) {
      const Path& path = routes.path(source);
      longest.links = std::max(longest.links, path.links);
      longest.base_rtt_ps = std::max(longest.base_rtt_ps, path.base_rtt_ps);
    }
  }
  return longest;
}

std::vector<uint64_t> ideal_times(const Topology& topology, const std::vector<Flow>& flows) {
  std::map<NodeId, std::vector<size_t>> flows_to;
  for (size_t index = 0; index < flows.size(); index++)
    flows_to[flows[index].destination].push_back(index);

  std::vector<uint64_t> times(flows.size());
  for (const auto& [destination, indices] : flows_to) {
    const Routes routes(topology, destination);
    for (const size_t index : indices) {
      const Path& path = routes.path(flows[index].source);
      times[index] =
          path.base_rtt_ns() + sending_ns(wire_bytes(flows[index].bytes), path.bottleneck_bps);
    }
  }
  return times;
}

}  // namespace rxelab
