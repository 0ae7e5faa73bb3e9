// SPDX-License-Identifier: GPL-2.0
// The control connection between two machines. Both ends are this program on one architecture, so
// structures go as they are.
#pragma once

#include "system.h"

#include <sys/socket.h>

#include <stdexcept>
#include <string>

namespace rxetest {

struct TcpAddress {
  std::string host;
  std::uint16_t port = 18515;
};

// Both return a socket for a Descriptor to own. accept_one() reports "ready" when it listens.
int connect_to(const TcpAddress& server);
int accept_one(const TcpAddress& local);

bool readable(const Descriptor& socket);

template <typename T>
void put(const Descriptor& socket, const T& value) {
  checked(send(socket.get(), &value, sizeof(value), MSG_NOSIGNAL), "write to the peer");
}

template <typename T>
T get(const Descriptor& socket) {
  T value{};
  if (checked(recv(socket.get(), &value, sizeof(value), MSG_WAITALL), "read from the peer") !=
      sizeof(value))
    throw std::runtime_error("the peer closed the connection");
  return value;
}

}  // namespace rxetest
