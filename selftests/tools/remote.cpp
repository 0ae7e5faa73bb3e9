// SPDX-License-Identifier: GPL-2.0
// Target's calls over TCP. Both ends are this program on one architecture, so structures go as they
// are.
#include "target.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>

namespace rxetest {
namespace {

struct Call {
  enum class Method : std::uint32_t { accept, check_write, finish };

  Method method{};
  std::uint32_t flow = 0;
  std::uint64_t message = 0;
  Nanoseconds patience{};
  Address address{};
};

struct Reply {
  Address address{};
  Arrivals arrivals{};
};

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

bool readable(const Descriptor& socket) {
  pollfd watched{.fd = socket.get(), .events = POLLIN, .revents = 0};
  return checked(poll(&watched, 1, 0), "poll") > 0;
}

class RemoteTarget final : public Target {
 public:
  RemoteTarget(const TcpAddress& server, const Workload& workload)
      : socket_(open_socket(server, connect)) {
    put(socket_, workload);
  }

  Address accept(const Address& initiator) override {
    return call({.method = Call::Method::accept, .address = initiator}).address;
  }

  void check_write(std::uint32_t flow, std::uint64_t message) override {
    call({.method = Call::Method::check_write, .flow = flow, .message = message});
  }

  Arrivals finish(std::uint64_t expected, Nanoseconds patience) override {
    return call({.method = Call::Method::finish, .message = expected, .patience = patience})
        .arrivals;
  }

 private:
  Reply call(const Call& request) {
    put(socket_, request);
    return get<Reply>(socket_);
  }

  Descriptor socket_;
};

}  // namespace

std::unique_ptr<Target> connect_to_target(const TcpAddress& server, const Workload& workload) {
  return std::make_unique<RemoteTarget>(server, workload);
}

Arrivals serve_initiator(const TcpAddress& local, const std::string& device) {
  const Descriptor listener(open_socket(local, bind));
  checked(listen(listener.get(), 1), "listen");
  report("ready", 1);
  const Descriptor peer(checked(accept(listener.get(), nullptr, nullptr), "accept"));

  const auto workload = get<Workload>(peer);
  workload.validate();
  LocalTarget target({.device = device}, workload);
  for (;;) {
    auto descriptors = target.descriptors();
    descriptors.push_back(peer.get());
    wait_readable(descriptors, Time::max());
    target.progress();
    if (!readable(peer)) continue;

    const auto call = get<Call>(peer);
    Reply reply;
    if (call.method == Call::Method::accept)
      reply.address = target.accept(call.address);
    else if (call.method == Call::Method::check_write)
      target.check_write(call.flow, call.message);
    else
      reply.arrivals = target.finish(call.message, call.patience);
    put(peer, reply);
    if (call.method == Call::Method::finish) return reply.arrivals;
  }
}

}  // namespace rxetest
