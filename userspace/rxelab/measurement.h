// SPDX-License-Identifier: GPL-2.0
// What the guest saw. Times are fabric time, on the flow file's axis.
#pragma once

#include "topology.h"

#include <map>
#include <string>

namespace rxelab {

struct FlowResult {
  uint64_t fct_ns = 0;  // 0 if the flow did not finish
  bool corrupt = false;
};

// A port began or ceased to be paused.
struct PauseEvent {
  uint64_t time_ns;
  NodeId node;
  size_t port;  // index in the node's ports
  bool paused;
};

struct Measurement {
  std::vector<FlowResult> flows;  // in the experiment's order
  std::vector<PauseEvent> pauses;
  bool stalled = false;
  std::map<std::string, size_t> flow_errors;  // how many flows ended with each verbs error
  // The longest that the guest kept a flow waiting after its start time.
  uint64_t start_lag_ns = 0;
  // Of --cc-source: the algorithm that it registered, and the text that was compiled.
  std::string source_algorithm;
  std::string source_sha256;
};

struct Progress {
  uint64_t elapsed_ns = 0;  // since the first flow's start
  uint64_t flows_ended = 0;
  uint64_t bytes_arrived = 0;
};

}  // namespace rxelab
