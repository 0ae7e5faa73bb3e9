// SPDX-License-Identifier: GPL-2.0
#include "verbs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>

#include <bit>
#include <span>
#include <system_error>

namespace rxetest {

void require(int error, std::string_view action) {
  if (error != 0)
    throw std::system_error(error, std::generic_category(), fmt::format("cannot {}", action));
}

ibv_context* open_device(const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(
      created(ibv_get_device_list(&count), "list RDMA devices"), ibv_free_device_list);
  for (ibv_device* device : std::span(list.get(), count))
    if (name == ibv_get_device_name(device))
      return created(ibv_open_device(device), "open " + name);
  throw std::runtime_error("no RDMA device is named " + name);
}

ibv_gid_entry find_gid(ibv_context* context, std::uint32_t ip_version) {
  std::vector<ibv_gid_entry> table(64);
  const auto count = ibv_query_gid_table(context, table.data(), table.size(), 0);
  require(count < 0 ? static_cast<int>(-count) : 0, "read the GID table");
  for (const auto& entry : std::span(table).first(count)) {
    const auto ip = std::bit_cast<in6_addr>(entry.gid);
    if (!IN6_IS_ADDR_LINKLOCAL(&ip) && ip_version == (IN6_IS_ADDR_V4MAPPED(&ip) ? 4 : 6))
      return entry;
  }
  throw std::runtime_error(
      fmt::format("{} has no IPv{} address", ibv_get_device_name(context->device), ip_version));
}

ibv_qp_attr attributes_towards(const ibv_gid_entry& source, const Address& peer,
                               std::uint32_t mtu) {
  ibv_qp_attr all{};
  all.port_num = all.ah_attr.port_num = source.port_num;
  all.qp_access_flags = remote_access;
  all.ah_attr.is_global = 1;
  all.ah_attr.grh.dgid = peer.gid;
  all.ah_attr.grh.sgid_index = source.gid_index;
  all.ah_attr.grh.hop_limit = 64;
  all.path_mtu = static_cast<ibv_mtu>(IBV_MTU_256 + std::countr_zero(mtu / 256));
  all.dest_qp_num = peer.qp;
  return all;
}

void make_ready(ibv_qp* qp, ibv_qp_attr attributes) {
  const auto modify = [&](ibv_qp_state state, int mask) {
    attributes.qp_state = state;
    require(ibv_modify_qp(qp, &attributes, mask | IBV_QP_STATE), "connect a queue pair");
  };

  int init = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
  int receive = 0;
  int send = IBV_QP_SQ_PSN;
  if (qp->qp_type == IBV_QPT_UD) {
    init |= IBV_QP_QKEY;
  } else {
    init |= IBV_QP_ACCESS_FLAGS;
    receive |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  }
  if (qp->qp_type == IBV_QPT_RC) {
    receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  }
  modify(IBV_QPS_INIT, init);
  modify(IBV_QPS_RTR, receive);
  modify(IBV_QPS_RTS, send);
}

CompletionQueue::CompletionQueue(ibv_context* context, std::uint32_t size)
    : channel_(created(ibv_create_comp_channel(context), "create a channel"),
               ibv_destroy_comp_channel),
      cq_(created(ibv_create_cq(context, static_cast<int>(size), nullptr, channel_.get(), 0),
                  "create a CQ"),
          ibv_destroy_cq) {
  checked(fcntl(descriptor(), F_SETFL, O_NONBLOCK), "unblock the channel");
  require(ibv_req_notify_cq(cq_.get(), 0), "arm the CQ");
}

std::vector<ibv_wc> CompletionQueue::take() {
  ibv_cq* cq = nullptr;
  void* unused = nullptr;
  if (ibv_get_cq_event(channel_.get(), &cq, &unused) != 0) {
    checked(errno == EAGAIN ? 0 : -1, "read the completion channel");
    return {};
  }
  ibv_ack_cq_events(cq, 1);
  require(ibv_req_notify_cq(cq, 0), "arm the CQ");

  std::vector<ibv_wc> found;
  for (ibv_wc completion{}; checked(ibv_poll_cq(cq, 1, &completion), "poll the CQ") > 0;)
    found.push_back(completion);
  return found;
}

}  // namespace rxetest
