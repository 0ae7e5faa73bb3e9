# SPDX-License-Identifier: GPL-2.0
find_package(ZLIB REQUIRED)

add_executable(rxetest
  cycle.cpp decode.cpp frames.cpp main.cpp misuse.cpp queue_pair.cpp remote.cpp system.cpp
  target.cpp tcp.cpp traffic.cpp verbs.cpp
  property/endpoint.cpp property/fabric.cpp property/plan.cpp property/runner.cpp)
target_link_libraries(rxetest PRIVATE rxeplus fmt::fmt PkgConfig::ibverbs ZLIB::ZLIB)
