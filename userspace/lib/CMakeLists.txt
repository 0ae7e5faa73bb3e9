# SPDX-License-Identifier: GPL-2.0
add_library(rxeplus INTERFACE)
target_include_directories(rxeplus INTERFACE include)
target_link_libraries(rxeplus INTERFACE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::mnl)
