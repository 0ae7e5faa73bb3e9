// SPDX-License-Identifier: GPL-2.0
// Watches the 802.1Qbb frames that each node receives, and keeps those that change a port's state.
#pragma once

#include "guest/clock.h"
#include "guest/fabric.h"
#include "guest/poller.h"
#include "measurement.h"

namespace rxelab {

class PauseLog {
 public:
  PauseLog(const Topology& topology, const Fabric& fabric);

  // Frames wait in the sockets with the kernel's timestamps, so this is needed only now and then.
  void collect(const FabricClock& clock);
  // Whether some port has been paused, without a break, since `time_ns` or earlier.
  bool has_pause_since(int64_t time_ns) const;
  // In order of time. Throws if a socket lost a frame.
  std::vector<PauseEvent> finish(const FabricClock& clock);

 private:
  bool receive(NodeId node, const FabricClock& clock);

  std::vector<Descriptor> sockets_;  // by node
  // By node, port and priority, of those that are paused now.
  std::map<std::tuple<NodeId, size_t, size_t>, int64_t> paused_since_;
  Poller poller_;
  std::vector<PauseEvent> events_;
};

}  // namespace rxelab
