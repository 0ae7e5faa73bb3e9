// SPDX-License-Identifier: GPL-2.0
#include "target.h"

#include <netinet/in.h>

namespace rxetest {

LocalTarget::LocalTarget(TargetOptions options, const Workload& workload)
    : options_(std::move(options)), workload_(workload) {}

Address LocalTarget::accept(const Address& initiator) {
  const auto flow = static_cast<std::uint32_t>(flows_.size());
  auto& qp = flows_.emplace_back(options_.device, workload_, workload_.target_slots());
  qp.connect(initiator);
  for (std::uint32_t slot = 0; slot < workload_.target_slots(); slot++) {
    if (workload_.verb == Verb::read) fill_pattern(qp.slot(slot), flow, slot);
    if (workload_.takes_receives() && !options_.starve) qp.post_receive(slot);
  }
  return qp.address();
}

void LocalTarget::count(bool intact) {
  arrivals_.messages++;
  arrivals_.corrupt += intact ? 0 : 1;
}

void LocalTarget::check_write(std::uint32_t flow, std::uint64_t message) {
  count(has_pattern(flows_.at(flow).slot(message), flow, message));
}

void LocalTarget::receive(std::uint32_t flow, const ibv_wc& completion) {
  // The initiator reports the failure that flushed this receive.
  if (completion.status == IBV_WC_WR_FLUSH_ERR) return;

  auto& qp = flows_[flow];
  const std::uint64_t message =
      workload_.reliable() ? completion.wr_id : ntohl(completion.imm_data);
  const auto payload = qp.slot(workload_.verb == Verb::write ? message : completion.wr_id);
  count(completion.status == IBV_WC_SUCCESS && has_pattern(payload, flow, message));
  if (completion.wr_id + 1 == options_.destroy_after)
    qp.destroy();
  else
    qp.post_receive(completion.wr_id + workload_.target_slots());
}

void LocalTarget::progress() {
  if (!workload_.takes_receives()) return;
  for (std::uint32_t flow = 0; flow < flows_.size(); flow++)
    for (const auto& completion : flows_[flow].completions()) receive(flow, completion);
}

std::vector<int> LocalTarget::descriptors() const {
  std::vector<int> all;
  all.reserve(flows_.size());
  for (const auto& qp : flows_) all.push_back(qp.descriptor());
  return all;
}

Arrivals LocalTarget::finish(std::uint64_t expected, Nanoseconds patience) {
  const Time deadline = Clock::now() + patience;
  while (arrivals_.messages < expected && Clock::now() < deadline) {
    wait_readable(descriptors(), deadline);
    progress();
  }
  return arrivals_;
}

}  // namespace rxetest
