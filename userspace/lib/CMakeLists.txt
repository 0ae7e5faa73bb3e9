# SPDX-License-Identifier: GPL-2.0
set(spec ${PROJECT_SOURCE_DIR}/include/spec/rxeplus.yaml)
add_custom_command(
  OUTPUT spec_tables.cpp
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/spec_to_tables.py ${spec} spec_tables.cpp
  DEPENDS spec_to_tables.py ${spec})

add_library(rxeplus STATIC
  codec.cpp family.cpp keys.cpp netlink.cpp parameters.cpp qdisc.cpp settings.cpp spec.cpp
  spec_tables.cpp units.cpp values.cpp)
target_include_directories(rxeplus PUBLIC include)
target_link_libraries(rxeplus PUBLIC fmt::fmt nlohmann_json::nlohmann_json PkgConfig::mnl)
