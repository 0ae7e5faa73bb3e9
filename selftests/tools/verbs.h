// SPDX-License-Identifier: GPL-2.0
// The steps of libibverbs that every kind of traffic takes. A failure throws.
#pragma once

#include "system.h"

#include <infiniband/verbs.h>

#include <memory>
#include <string>
#include <vector>

namespace rxetest {

constexpr unsigned remote_access =
    IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

template <typename T>
using Owned = std::unique_ptr<T, int (*)(T*)>;

struct Address {
  ibv_gid gid;
  std::uint64_t buffer;
  std::uint32_t rkey;
  std::uint32_t qp;
};

// For calls that return an errno.
void require(int error, std::string_view action);

template <typename T>
T* created(T* object, std::string_view action) {
  checked(object != nullptr ? 0 : -1, action);
  return object;
}

ibv_context* open_device(const std::string& name);
ibv_gid_entry find_gid(ibv_context* context, std::uint32_t ip_version);

// The path and the access rights. The caller adds timers and limits, and calls make_ready().
ibv_qp_attr attributes_towards(const ibv_gid_entry& source, const Address& peer, std::uint32_t mtu);

// Takes a new queue pair to RTS, with those of the attributes that its transport has.
void make_ready(ibv_qp* qp, ibv_qp_attr attributes);

class CompletionQueue {
 public:
  CompletionQueue(ibv_context* context, std::uint32_t size);

  [[nodiscard]] ibv_cq* get() const { return cq_.get(); }
  [[nodiscard]] int descriptor() const { return channel_->fd; }

  // Takes the waiting completions. The next one makes the descriptor readable.
  std::vector<ibv_wc> take();

 private:
  Owned<ibv_comp_channel> channel_;
  Owned<ibv_cq> cq_;
};

}  // namespace rxetest
