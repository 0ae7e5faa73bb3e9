// SPDX-License-Identifier: GPL-2.0
#include "flows.h"

#include "routes.h"
#include "rxeplus/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace rxelab {
namespace {

constexpr size_t hpcc_columns = 6;      // src dst priority dport bytes start
constexpr size_t conweave_columns = 5;  // src dst priority bytes start
constexpr uint32_t first_source_port = 10000;
constexpr uint32_t default_destination_port = 100;

// Nodes that can reach each other get the same number.
std::vector<NodeId> islands_of(const Topology& topology) {
  std::vector<NodeId> islands(topology.nodes.size(), max_nodes);
  for (NodeId first = 0; first < islands.size(); first++) {
    if (islands[first] != max_nodes) continue;
    const Routes routes(topology, first);
    for (NodeId id = first; id < islands.size(); id++)
      if (routes.reaches(id)) islands[id] = first;
  }
  return islands;
}

NodeId read_host(const LineReader& reader, size_t column, const Topology& topology) {
  const NodeId id = read_node(reader, column, topology);
  if (topology.nodes[id].is_switch)
    reader.fail(fmt::format("node {} is a switch; flows run between hosts", id));
  return id;
}

// ns3-rdma has six columns too, and would be misread as tiny flows that start late.
void refuse_packet_dialect(const LineReader& reader) {
  const auto& words = reader.words();
  char* end = nullptr;
  const double fifth = std::strtod(words[4].c_str(), &end);
  if (words[4].find('.') != std::string::npos && *end == '\0' &&
      fifth < std::strtod(words[5].c_str(), nullptr))
    reader.fail(
        "this looks like ns3-rdma's 'SRC DST PRIORITY PACKETS START STOP', which is not "
        "supported; expected 'SRC DST PRIORITY DPORT BYTES START'");
}

Flow read_flow(const LineReader& reader, const Topology& topology) {
  const size_t columns = reader.words().size();
  if (columns == hpcc_columns) refuse_packet_dialect(reader);

  Flow flow{};
  flow.source = read_host(reader, 0, topology);
  flow.destination = read_host(reader, 1, topology);
  if (flow.source == flow.destination)
    reader.fail(fmt::format("a flow from host {} to itself", flow.source));
  flow.priority = reader.count(2, "priority", 7);
  flow.destination_port =
      columns == hpcc_columns ? reader.count(3, "dport", 65535) : default_destination_port;
  flow.bytes = reader.value(columns - 2, "size", rxeplus::parse_size);
  if (flow.bytes == 0 || flow.bytes > max_flow_bytes)
    reader.fail(fmt::format("size {} is outside 1..{} bytes", flow.bytes, max_flow_bytes));
  flow.start_ns = reader.value(columns - 1, "start", [](auto& word) {
    return rxeplus::parse_time(word, rxeplus::bare::seconds);
  });
  if (flow.start_ns > max_start_ns)
    reader.fail(fmt::format("start {} is above the limit of {} (a bare number is seconds)",
                            reader.words().back(), rxeplus::format_time(max_start_ns)));
  return flow;
}

void check_columns(const LineReader& reader, size_t expected) {
  const size_t found = reader.words().size();
  if (found != hpcc_columns && found != conweave_columns)
    reader.fail(fmt::format(
        "expected a flow, 'SRC DST PRIORITY [DPORT] BYTES START', but found {} columns", found));
  if (found != expected)
    reader.fail(fmt::format("{} columns, but the first flow has {}", found, expected));
}

}  // namespace

std::vector<Flow> read_flows(LineReader reader, const Topology& topology, Notes& notes) {
  if (!reader.next() || reader.words().size() != 1)
    reader.fail("a flow file starts with the number of flows, alone on a line");
  const size_t declared = reader.count(0, "flow count", max_flows);
  if (declared == 0) reader.fail("the file declares no flows");

  const auto islands = islands_of(topology);
  std::map<std::pair<NodeId, NodeId>, uint32_t> flows_of_pair;
  std::vector<Flow> flows;
  for (size_t index = 0, columns = 0; index < declared; index++) {
    reader.next_row(index, declared, "flows");
    if (index == 0) columns = reader.words().size();
    check_columns(reader, columns);
    Flow flow = read_flow(reader, topology);
    if (islands[flow.source] != islands[flow.destination])
      reader.fail(
          fmt::format("no path leads from host {} to host {}", flow.source, flow.destination));
    flow.source_port = first_source_port + flows_of_pair[{flow.source, flow.destination}]++;
    flows.push_back(flow);
  }
  reader.note_surplus(declared, "flows", notes);
  std::ranges::stable_sort(flows, {}, &Flow::start_ns);
  return flows;
}

}  // namespace rxelab
