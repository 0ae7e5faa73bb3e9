# SPDX-License-Identifier: GPL-2.0
find_package(ZLIB REQUIRED)

add_executable(rxetest decode.cpp frames.cpp main.cpp queue_pair.cpp remote.cpp system.cpp target.cpp traffic.cpp)
target_link_libraries(rxetest PRIVATE fmt::fmt PkgConfig::ibverbs ZLIB::ZLIB)
