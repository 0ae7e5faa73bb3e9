// SPDX-License-Identifier: GPL-2.0
#include "tcp.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>

namespace rxetest {
namespace {

// Makes a socket and hands it to bind() or connect().
int open_socket(const TcpAddress& where, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(where.port), .sin_addr = {}, .sin_zero = {}};
  if (inet_pton(AF_INET, where.host.c_str(), &address.sin_addr) != 1)
    throw std::runtime_error(where.host + " is not an IPv4 address");

  const int fd = checked(socket(AF_INET, SOCK_STREAM, 0), "open a socket");
  const int on = 1;
  checked(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)), "set SO_REUSEADDR");
  checked(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)), "set TCP_NODELAY");
  checked(attach(fd, reinterpret_cast<const sockaddr*>(&address), sizeof(address)),
          "use " + where.host);
  return fd;
}

}  // namespace

int connect_to(const TcpAddress& server) { return open_socket(server, connect); }

int accept_one(const TcpAddress& local) {
  const Descriptor listener(open_socket(local, bind));
  checked(listen(listener.get(), 1), "listen");
  report("ready", 1);
  return checked(accept(listener.get(), nullptr, nullptr), "accept");
}

bool readable(const Descriptor& socket) {
  pollfd watched{.fd = socket.get(), .events = POLLIN, .revents = 0};
  return checked(poll(&watched, 1, 0), "poll") > 0;
}

}  // namespace rxetest
