// SPDX-License-Identifier: GPL-2.0
// Making a network device a switch port. `route` is a NETLINK_ROUTE socket, and
// names are those of its namespace.
#pragma once

#include "rxeplus/netlink.h"

#include <string>

namespace rxeplus {

int interface_index(Socket& route, const std::string& name);

// Attaches a bare rxesw root qdisc. Refuses to replace one that somebody configured.
void attach_switch_port(Socket& route, const std::string& name);
// Refuses to remove a root qdisc of another kind.
void detach_switch_port(Socket& route, const std::string& name);

}  // namespace rxeplus
