// SPDX-License-Identifier: GPL-2.0
#include "guest/verbs.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstring>
#include <thread>

namespace rxelab {
namespace {

constexpr uint8_t port = 1;
constexpr int completion_queue_entries = 4095;

void require(int status, const char* action) {
  if (status != 0) throw std::system_error(status, std::generic_category(), action);
}

template <typename Object>
Owned<Object> own(Object* object, int (*destroy)(Object*), const char* action) {
  checked(object ? 0 : -1, action);
  return {object, destroy};
}

Owned<ibv_mr> register_memory(ibv_pd* domain, std::span<const uint8_t> memory, unsigned access) {
  return own(ibv_reg_mr(domain, const_cast<uint8_t*>(memory.data()), memory.size(), access),
             ibv_dereg_mr, "cannot register memory");
}

ibv_gid gid_of(NodeId host) {
  ibv_gid gid{};
  const uint32_t address = htonl(address_of(host));
  gid.raw[10] = gid.raw[11] = 0xff;
  std::memcpy(&gid.raw[12], &address, sizeof(address));
  return gid;
}

// The kernel fills a new device's table in the background.
uint8_t await_gid(ibv_context* context, const ibv_gid& gid) {
  for (int attempt = 0; attempt < 1000; attempt++) {
    std::array<ibv_gid_entry, 8> table{};
    const ssize_t entries = ibv_query_gid_table(context, table.data(), table.size(), 0);
    for (ssize_t at = 0; at < entries; at++)
      if (std::memcmp(&table[at].gid, &gid, sizeof(gid)) == 0) return table[at].gid_index;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw Error(fmt::format("{} has no GID for its address", ibv_get_device_name(context->device)));
}

Owned<ibv_qp> create_queue_pair(ibv_pd* domain, ibv_cq* completions) {
  ibv_qp_init_attr attributes{};
  attributes.send_cq = attributes.recv_cq = completions;
  attributes.cap.max_send_wr = posted_messages;
  attributes.cap.max_send_sge = 1;
  attributes.qp_type = IBV_QPT_RC;
  attributes.sq_sig_all = 1;
  return own(ibv_create_qp(domain, &attributes), ibv_destroy_qp, "cannot create a queue pair");
}

ibv_ah_attr path_to(const ibv_gid& destination, uint8_t source_gid_index, uint32_t priority) {
  ibv_ah_attr path{};
  path.is_global = 1;
  path.port_num = port;
  path.sl = priority;
  path.grh.dgid = destination;
  path.grh.sgid_index = source_gid_index;
  path.grh.hop_limit = 255;
  path.grh.traffic_class = dscp_of(priority) << 2;
  return path;
}

void make_ready_to_receive(ibv_qp* queue_pair, const ibv_qp* peer, const ibv_ah_attr& path) {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_INIT;
  attributes.port_num = port;
  attributes.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
  require(ibv_modify_qp(queue_pair, &attributes,
                        IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
          "cannot move a queue pair to INIT");

  attributes.qp_state = IBV_QPS_RTR;
  attributes.path_mtu = IBV_MTU_1024;
  attributes.dest_qp_num = peer->qp_num;
  attributes.ah_attr = path;
  require(ibv_modify_qp(queue_pair, &attributes,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                            IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
          "cannot move a queue pair to RTR");
}

void make_ready_to_send(ibv_qp* queue_pair, uint64_t timeout_ns) {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_RTS;
  attributes.timeout = qp_timeout_exponent(timeout_ns);
  attributes.retry_cnt = attributes.rnr_retry = 7;
  require(ibv_modify_qp(queue_pair, &attributes,
                        IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                            IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC),
          "cannot move a queue pair to RTS");
}

}  // namespace

Host::Host(NodeId id, ibv_device* device, const Pattern& pattern)
    : context_(own(ibv_open_device(device), ibv_close_device, "cannot open an RDMA device")),
      domain_(own(ibv_alloc_pd(context_.get()), ibv_dealloc_pd, "cannot allocate a PD")),
      channel_(own(ibv_create_comp_channel(context_.get()), ibv_destroy_comp_channel,
                   "cannot create a completion channel")),
      queue_(
          own(ibv_create_cq(context_.get(), completion_queue_entries, nullptr, channel_.get(), 0),
              ibv_destroy_cq, "cannot create a completion queue")),
      pattern_(register_memory(domain_.get(), pattern.memory(), 0)),
      gid_(gid_of(id)),
      gid_index_(await_gid(context_.get(), gid_)) {
  require(ibv_req_notify_cq(queue_.get(), 0), "cannot arm a completion queue");
}

void Host::take_completions(std::vector<ibv_wc>& completions) {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  checked(ibv_get_cq_event(channel_.get(), &queue, &unused), "cannot read a completion channel");
  ibv_ack_cq_events(queue, 1);
  require(ibv_req_notify_cq(queue, 0), "cannot arm a completion queue");
  for (ibv_wc completion{}; checked(ibv_poll_cq(queue, 1, &completion), "ibv_poll_cq") > 0;)
    completions.push_back(completion);
}

std::map<NodeId, Host> open_hosts(const Experiment& experiment, const Pattern& pattern) {
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(nullptr),
                                                                  ibv_free_device_list);
  checked(list ? 0 : -1, "cannot list the RDMA devices");
  std::map<std::string, ibv_device*> devices;
  for (ibv_device** device = list.get(); *device; device++)
    devices[ibv_get_device_name(*device)] = *device;

  std::map<NodeId, Host> hosts;
  for (const Flow& flow : experiment.flows) {
    for (const NodeId id : {flow.source, flow.destination}) {
      if (hosts.contains(id)) continue;
      const auto device = devices.find(device_name(id));
      if (device == devices.end())
        throw Error(fmt::format("libibverbs does not see {}; is ibverbs-providers installed?",
                                device_name(id)));
      hosts.try_emplace(id, id, device->second, pattern);
    }
  }
  return hosts;
}

Connection::Connection(const Experiment& experiment, size_t index, const Pattern& pattern,
                       Host& source, Host& destination)
    : index_(index),
      pattern_key_(source.pattern_->lkey),
      landing_(pattern, index, experiment.flows[index].bytes),
      region_(register_memory(destination.domain_.get(), landing_.memory(),
                              IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)),
      responder_(create_queue_pair(destination.domain_.get(), destination.queue_.get())),
      requester_(create_queue_pair(source.domain_.get(), source.queue_.get())) {
  const uint32_t priority = experiment.flows[index].priority;
  make_ready_to_receive(responder_.get(), requester_.get(),
                        path_to(source.gid_, destination.gid_index_, priority));
  make_ready_to_receive(requester_.get(), responder_.get(),
                        path_to(destination.gid_, source.gid_index_, priority));
  make_ready_to_send(requester_.get(), experiment.options.qp_timeout_ns);
}

void Connection::send() {
  const uint64_t limit = std::min(landing_.messages(), landing_.checked() + posted_messages);
  for (; posted_ < limit; posted_++) {
    const auto source = landing_.source(posted_);
    ibv_sge data{reinterpret_cast<uintptr_t>(source.data()), static_cast<uint32_t>(source.size()),
                 pattern_key_};
    ibv_send_wr request{};
    request.wr_id = index_;
    request.sg_list = &data;
    request.num_sge = 1;
    request.opcode = IBV_WR_RDMA_WRITE;
    request.wr.rdma.remote_addr = reinterpret_cast<uintptr_t>(landing_.slot(posted_).data());
    request.wr.rdma.rkey = region_->rkey;
    ibv_send_wr* refused = nullptr;
    require(ibv_post_send(requester_.get(), &request, &refused), "cannot post a WRITE");
  }
}

}  // namespace rxelab
