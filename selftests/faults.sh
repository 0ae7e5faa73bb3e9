#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engine: uml
#
# Faults of stock rxe. Every case fails there ("selftests/run --stock"), so none
# may use rxectl.
#
#   a [qdisc] --- [qdisc] b

# shellcheck source=selftests/lib.sh
source "${0%/*}/lib.sh"

# add_plug END: holds every packet.
add_plug()
{
	tc qdisc add dev "rxt_$1" root plug limit 10000000
	# First of all, or stock rxe's programs would be stuck for a minute.
	defer tc qdisc del dev "rxt_$1" root
}

# plug END COMMAND
plug()
{
	tc qdisc change dev "rxt_$1" root plug "$2"
}

local_drop_is_only_a_loss()
{
	flat_pair
	tc qdisc add dev rxt_a root tbf rate 2mbit burst 16k limit 16k
	traffic a b --size 65536 --count 2 --timeout 15 --retries 7
	expect_range "drops on the sender's own interface" "$(qdisc_counter a drops)" 1
}

held_packet_does_not_delay_exit()
{
	flat_pair
	add_plug a
	start_traffic writer a b --size 64 --count 1 --timeout 0
	wait_for holds qdisc_counter a qlen -eq 1

	kill -TERM "${job_pid[writer]}"
	patience=2 wait_for has_exited writer

	# The packet has outlived its QP, and now outlives its device too.
	expect_eq "packets still held" "$(qdisc_counter a qlen)" 1
	rdma link delete rxt_a
	tc qdisc del dev rxt_a root
}

# The ACK for a message's last packet arrives while a retry is still resending that
# message. Stock rxe moves on without completing it, and after a second timeout
# sends an empty WRITE_ONLY that shifts every later PSN.
late_ack_during_a_retry()
{
	local timeout=20

	# The resending must stall. Stock rxe stops at 64 packets in a qdisc; ours is
	# slowed to 1.2 Mb/s by the clock, with the same timeout of 4.3 s.
	if [[ -e $time_scale_file ]]; then
		set_time_scale 8192
		timeout=7
	fi
	flat_pair
	add_plug b
	start_traffic writer a b --size 102400 --count 2 --timeout "$timeout"

	# The window of 128 packets has arrived, and its ACKs are held.
	wait_for holds counter b rcvd_pkts -ge 128
	add_plug a
	plug b block
	expect_eq "retries before the plug" "$(counter a completer_retry_err)" 0

	wait_for holds counter a completer_retry_err -ge 1
	plug b release
	wait_for holds counter a rcvd_pkts -ge 2
	plug a release_indefinite

	wait_for holds counter a completer_retry_err -ge 2
	plug b release_indefinite
	finish writer
}

# The WRITE's ACK is overtaken by the first of the READ's four responses. Stock rxe
# takes it for the READ's end, fails at the next response, and reports success.
stale_ack_amid_read_responses()
{
	flat_pair
	tc -batch - <<- EOF
		qdisc add dev rxt_b root handle 1: prio bands 2 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
		qdisc add dev rxt_b parent 1:1 netem rate 1mbit
		qdisc add dev rxt_b parent 1:2 netem delay 13ms
		filter add dev rxt_b parent 1: protocol ip u32 $(match_opcode 0x11) flowid 1:2
	EOF
	sequence a b write:4096 read:4096 write:4096
}

# A retry passes over a bind that has run. A second bind of the window would fail.
retry_skips_local_operations()
{
	flat_pair
	add_plug b
	start_sequence a b write:64 bind write:64 invalidate
	wait_for holds counter a completer_retry_err -ge 1
	plug b release_indefinite
	finish sequence
}

seven_retries_are_finite()
{
	flat_pair
	tc qdisc add dev rxt_b root netem loss 100%
	start_traffic writer a b --size 64 --count 1 --timeout 14 --retries 7
	finish writer "transport retry counter exceeded"
	expect_eq "attempts" "$(counter b rcvd_pkts)" 8
}

# The QP's timeout is 4 ms, and the round trip 40. Only the first messages may be repeated.
timer_learns_the_round_trip()
{
	flat_pair
	tc qdisc add dev rxt_b root netem delay 40ms
	traffic a b --size 64 --depth 1 --count 100 --timeout 10 --retries 7
	expect_range "needless copies" "$(counter b duplicate_request)" 0 10
}

device_works_in_a_namespace()
{
	pair
	traffic a b --count 4 --timeout 16 --retries 2
}

run_cases \
	local_drop_is_only_a_loss \
	held_packet_does_not_delay_exit \
	late_ack_during_a_retry \
	stale_ack_amid_read_responses \
	retry_skips_local_operations \
	seven_retries_are_finite \
	timer_learns_the_round_trip \
	device_works_in_a_namespace
