#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engine: linked
#
# Two machines, one of them with stock rxe. Each runs this script, and sends
# every verb to the other.
#
#   stock (192.0.2.1) eth0 --- eth0 ours (192.0.2.2)

# shellcheck source=selftests/lib.sh
source "${0%/*}/lib.sh"

kinds=(rc:{write,read,send}:{4,6}:50001 rc:{fetch-add,compare-swap}:4:8 uc:write:4:5001 ud:send:6:1001)

# A server is gone once it has served, so a refusal means that the peer is not yet up.
send_to_peer()
{
	spawn client - rxetest traffic --from rxt_a --server "192.0.2.$peer" --count 10 "$@"
	wait "${job_pid[client]}" || [[ $(< "$scratch/client") != *@(refused|No route)* ]]
}

checked_data_goes_both_ways()
{
	local self peer i transport verb ip size

	[[ $(< /sys/class/net/eth0/address) =~ ^52:54:00:00:00:0([12])$ ]] || skip "needs qemu/run --link"
	self=${BASH_REMATCH[1]} peer=$((3 - self))
	ip -batch - <<- EOF
		address add 192.0.2.$self/24 dev eth0
		address add 2001:db8::$self/64 dev eth0 nodad
	EOF
	defer ip address flush dev eth0 scope global
	rdma link add rxt_a type rxe netdev eth0
	defer rdma link delete rxt_a
	# Stock rxe must put up with ECT, and with ACK requests at any packet.
	[[ ! -e $time_scale_file ]] || configure a cc algo dcqcn

	for i in "${!kinds[@]}"; do
		start "server$i" - serve --dev rxt_a --listen "192.0.2.$self" --port $((18515 + i))
	done
	for i in "${!kinds[@]}"; do
		IFS=: read -r transport verb ip size <<< "${kinds[i]}"
		patience=120 wait_for send_to_peer --port $((18515 + i)) \
			--transport "$transport" --verb "$verb" --ip "$ip" --size "$size"
		finish client
		expect_range "${kinds[i]}: delivered" "${result[client.delivered]}" 10 10
	done
	for i in "${!kinds[@]}"; do
		finish "server$i"
	done
}

run_cases checked_data_goes_both_ways
