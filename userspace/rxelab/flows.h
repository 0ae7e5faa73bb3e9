// SPDX-License-Identifier: GPL-2.0
// The traffic of a run, and the simulators' files of it.
#pragma once

#include "topology.h"

namespace rxelab {

inline constexpr size_t max_flows = 1'000'000;
inline constexpr uint64_t max_flow_bytes = uint64_t{1} << 40;
inline constexpr uint64_t max_start_ns = 1'000'000'000'000'000;

struct Flow {
  NodeId source;
  NodeId destination;
  uint32_t priority;
  // Labels for fct.txt. On the wire a flow has RoCEv2's own UDP ports.
  uint32_t source_port;
  uint32_t destination_port;
  uint64_t bytes;
  uint64_t start_ns;

  bool operator==(const Flow&) const = default;
};

// Devices and switches map DSCP >> 3 to a priority. RoCE's customary priority 3 gets DSCP 26.
constexpr uint32_t dscp_of(uint32_t priority) { return priority * 8 + 2; }

// In order of start. Each flow joins two hosts that can reach each other.
std::vector<Flow> read_flows(LineReader reader, const Topology& topology, Notes& notes);

}  // namespace rxelab
