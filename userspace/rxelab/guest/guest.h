// SPDX-License-Identifier: GPL-2.0
// The half of rxelab that runs as root in a guest.
#pragma once

#include <filesystem>

namespace rxelab {

// Carries out the experiment that the host left in the directory, and leaves the measurement or
// the failure there. Returns an exit status.
int run_as_guest(const std::filesystem::path& directory);

}  // namespace rxelab
