// SPDX-License-Identifier: GPL-2.0
// --preset hpcc-sim: the HPCC simulator's parameters, scaled to a link as its run.py scales them.
#pragma once

#include "rxeplus/settings.h"
#include "topology.h"

namespace rxelab::preset {

// Empty for an algorithm that the simulator lacks.
rxeplus::Settings algorithm(const std::string& name, uint64_t rate_bps);
rxeplus::Settings marking(const std::string& algorithm, uint64_t rate_bps);
rxeplus::Setting headroom(const Port& port);

}  // namespace rxelab::preset
