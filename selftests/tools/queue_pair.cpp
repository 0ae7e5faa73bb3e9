// SPDX-License-Identifier: GPL-2.0
#include "queue_pair.h"

#include "system.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <system_error>

namespace rxetest {
namespace {

constexpr std::uint8_t port = 1;
constexpr std::uint32_t qkey = 0x11111111;
constexpr std::uint8_t reads_in_flight = 16;
constexpr unsigned remote_access =
    IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

void require(int error, std::string_view action) {
  if (error != 0)
    throw std::system_error(error, std::generic_category(), fmt::format("cannot {}", action));
}

template <typename T>
T* created(T* object, std::string_view action) {
  checked(object != nullptr ? 0 : -1, action);
  return object;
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

ibv_wr_opcode opcode(const Workload& workload) {
  switch (workload.verb) {
    case Verb::write:
      return workload.reliable() ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_WRITE_WITH_IMM;
    case Verb::send:
      return workload.reliable() ? IBV_WR_SEND : IBV_WR_SEND_WITH_IMM;
    case Verb::read:
      return IBV_WR_RDMA_READ;
    case Verb::fetch_add:
      return IBV_WR_ATOMIC_FETCH_AND_ADD;
    default:
      return IBV_WR_ATOMIC_CMP_AND_SWP;
  }
}

}  // namespace

QueuePair::QueuePair(const std::string& device, const Workload& workload, std::uint32_t slots,
                     std::uint32_t number)
    : workload_(workload),
      slots_(slots),
      buffer_(stride() * slots),
      context_(open_device(device), ibv_close_device),
      gid_(find_gid(context_.get(), workload.ip_version)),
      pd_(created(ibv_alloc_pd(context_.get()), "allocate a protection domain"), ibv_dealloc_pd),
      mr_(created(ibv_reg_mr(pd_.get(), buffer_.data(), buffer_.size(),
                             IBV_ACCESS_LOCAL_WRITE | remote_access),
                  "register memory"),
          ibv_dereg_mr),
      channel_(created(ibv_create_comp_channel(context_.get()), "create a channel"),
               ibv_destroy_comp_channel),
      cq_(created(
              ibv_create_cq(context_.get(), static_cast<int>(slots), nullptr, channel_.get(), 0),
              "create a CQ"),
          ibv_destroy_cq) {
  checked(fcntl(descriptor(), F_SETFL, O_NONBLOCK), "unblock the channel");
  require(ibv_req_notify_cq(cq_.get(), 0), "arm the CQ");
  do create_qp();
  while (qp_->qp_num < number);
  if (number != 0 && qp_->qp_num != number)
    throw std::runtime_error(fmt::format("{} is already past queue pair {}", device, number));
  address_ = {.gid = gid_.gid,
              .buffer = reinterpret_cast<std::uintptr_t>(buffer_.data()),
              .rkey = mr_->rkey,
              .qp = qp_->qp_num};
}

void QueuePair::create_qp() {
  ibv_qp_init_attr init{};
  init.send_cq = init.recv_cq = cq_.get();
  init.cap.max_send_wr = workload_.depth;
  init.cap.max_recv_wr = slots_;
  init.cap.max_send_sge = init.cap.max_recv_sge = 1;
  init.sq_sig_all = 1;
  init.qp_type = IBV_QPT_RC;
  if (!workload_.reliable())
    init.qp_type = workload_.transport == Transport::uc ? IBV_QPT_UC : IBV_QPT_UD;
  qp_.reset(created(ibv_create_qp(pd_.get(), &init), "create a queue pair"));
}

std::size_t QueuePair::header_room() const {
  return workload_.transport == Transport::ud ? sizeof(ibv_grh) : 0;
}

std::span<std::uint8_t> QueuePair::slot(std::uint64_t message) {
  return std::span(buffer_).subspan(message % slots_ * stride() + header_room(), workload_.size);
}

ibv_ah_attr QueuePair::path() const {
  ibv_ah_attr path{};
  path.is_global = 1;
  path.port_num = port;
  path.sl = workload_.service_level;
  path.grh.dgid = peer_.gid;
  path.grh.sgid_index = gid_.gid_index;
  path.grh.hop_limit = 64;
  path.grh.traffic_class = workload_.traffic_class;
  return path;
}

void QueuePair::modify(ibv_qp_state state, ibv_qp_attr attributes, int mask) {
  attributes.qp_state = state;
  require(ibv_modify_qp(qp_.get(), &attributes, mask | IBV_QP_STATE), "connect a queue pair");
}

void QueuePair::connect(const Address& peer) {
  peer_ = peer;

  ibv_qp_attr all{};
  all.port_num = port;
  all.qkey = qkey;
  all.qp_access_flags = remote_access;
  all.ah_attr = path();
  all.path_mtu = static_cast<ibv_mtu>(IBV_MTU_256 + std::countr_zero(workload_.mtu / 256));
  all.dest_qp_num = peer.qp;
  all.max_rd_atomic = all.max_dest_rd_atomic = reads_in_flight;
  all.min_rnr_timer = workload_.rnr_timer;
  all.timeout = workload_.timeout;
  all.retry_cnt = workload_.retries;
  all.rnr_retry = workload_.rnr_retries;

  int init = IBV_QP_PKEY_INDEX | IBV_QP_PORT;
  int receive = 0;
  int send = IBV_QP_SQ_PSN;
  if (workload_.transport == Transport::ud) {
    init |= IBV_QP_QKEY;
    ah_.reset(created(ibv_create_ah(pd_.get(), &all.ah_attr), "create an address handle"));
  } else {
    init |= IBV_QP_ACCESS_FLAGS;
    receive |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
  }
  if (workload_.reliable()) {
    receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
  }
  modify(IBV_QPS_INIT, all, init);
  modify(IBV_QPS_RTR, all, receive);
  modify(IBV_QPS_RTS, all, send);
}

void QueuePair::post_send(std::uint64_t message) {
  ibv_sge piece{.addr = reinterpret_cast<std::uintptr_t>(slot(message).data()),
                .length = workload_.size,
                .lkey = mr_->lkey};
  ibv_send_wr request{};
  request.wr_id = message;
  request.sg_list = &piece;
  request.num_sge = 1;
  request.opcode = opcode(workload_);
  request.imm_data = htonl(message);
  if (workload_.transport == Transport::ud)
    request.wr.ud = {.ah = ah_.get(), .remote_qpn = peer_.qp, .remote_qkey = qkey};
  else if (workload_.atomic())
    request.wr.atomic = {.remote_addr = peer_.buffer,
                         .compare_add = workload_.verb == Verb::fetch_add ? 1 : message,
                         .swap = message + 1,
                         .rkey = peer_.rkey};
  else
    request.wr.rdma = {.remote_addr = peer_.buffer + message % workload_.target_slots() * stride(),
                       .rkey = peer_.rkey};

  ibv_send_wr* refused = nullptr;
  require(ibv_post_send(qp_.get(), &request, &refused), "post a send");
}

void QueuePair::post_receive(std::uint64_t message) {
  ibv_sge piece{.addr = reinterpret_cast<std::uintptr_t>(slot(message).data()) - header_room(),
                .length = static_cast<std::uint32_t>(stride()),
                .lkey = mr_->lkey};
  ibv_recv_wr request{.wr_id = message, .next = nullptr, .sg_list = &piece, .num_sge = 1};
  ibv_recv_wr* refused = nullptr;
  require(ibv_post_recv(qp_.get(), &request, &refused), "post a receive");
}

std::vector<ibv_wc> QueuePair::completions() {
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

void fill_pattern(std::span<std::uint8_t> payload, std::uint32_t flow, std::uint64_t message) {
  // Knuth's MMIX generator: a few instructions a word, which counts under emulation.
  std::uint64_t word = (std::uint64_t{flow} << 48) + message;
  const auto next = [&word] { return &(word = word * 6364136223846793005 + 1442695040888963407); };
  for (; payload.size() > sizeof(word); payload = payload.subspan(sizeof(word)))
    std::memcpy(payload.data(), next(), sizeof(word));
  std::memcpy(payload.data(), next(), payload.size());
}

bool has_pattern(std::span<const std::uint8_t> payload, std::uint32_t flow, std::uint64_t message) {
  std::vector<std::uint8_t> expected(payload.size());
  fill_pattern(expected, flow, message);
  return std::equal(payload.begin(), payload.end(), expected.begin());
}

}  // namespace rxetest
