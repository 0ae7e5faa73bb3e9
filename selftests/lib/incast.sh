# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# A 4:1 incast from a, b, c and d to e, at 50 Mb/s and 4 ms. f is a bystander.

# The switch marks from one bandwidth-delay product on.
incast_fabric()
{
	local host

	star a b c d e f
	switch_port s e speed 50mbit delay 2ms ecn-min 25KB ecn-max 100KB
	switch_port e s speed 50mbit delay 2ms
	for host in a b c d e f; do
		configure "$host" port speed 50mbit base-rtt 4ms
	done
}

incast_algorithm()
{
	local host

	for host in a b c d e f; do
		configure "$host" cc algo "$1"
	done
}

# start_incast VERB OPTION...: for a READ, e asks for the data.
start_incast()
{
	local host ends

	for host in a b c d; do
		ends=("$host" e)
		[[ $1 != read ]] || ends=(e "$host")
		start_traffic "incast_$host" "${ends[@]}" --verb "$1" --hold "${@:2}"
	done
	step incast_{a,b,c,d}
}

# finish_incast: sets "goodput" in bit/s and "fairness", Jain's index in thousandths.
# shellcheck disable=SC2034
finish_incast()
{
	local job bits=0 squares=0 sum=0 first=0 last=0 kbps

	for job in incast_{a,b,c,d}; do
		finish "$job"
		kbps=$((${result[$job.goodput_bps]} / 1000))
		((sum += kbps, squares += kbps * kbps, 1))
		((bits += kbps * ${result[$job.elapsed_ns]} / ms, 1))
		((first = first && first < ${result[$job.start_ns]} ? first : ${result[$job.start_ns]}, 1))
		((last = last > ${result[$job.end_ns]} ? last : ${result[$job.end_ns]}, 1))
	done
	goodput=$((bits * 1000 * ms / (last - first)))
	fairness=$((1000 * sum * sum / (4 * squares)))
}

# ping_pong OPTION...: the job "ping", of 64-byte WRITEs from f, one at a time.
ping_pong()
{
	start_traffic ping f e --size 64 --depth 1 "$@"
	finish ping
}
