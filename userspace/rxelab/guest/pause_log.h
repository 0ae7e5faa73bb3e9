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
  // In order of time. Throws if a socket lost a frame.
  std::vector<PauseEvent> finish(const FabricClock& clock);

 private:
  bool receive(NodeId node, const FabricClock& clock);

  std::vector<Descriptor> sockets_;           // by node
  std::vector<std::vector<uint8_t>> paused_;  // by node and port, a bit a priority
  Poller poller_;
  std::vector<PauseEvent> events_;
};

}  // namespace rxelab
