# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# For the tests in which b pauses a. At a's 10 Mb/s a quantum is 51.2 us.

quantum=51200
long_pause=40000

obey_pauses()
{
	configure a port speed 10mbit
	configure a pfc prio-pfc 3:on "$@"
}

# pausable_pair PFC_SETTING...
pausable_pair()
{
	pair
	obey_pauses "$@"
}

# [prio=LIST] pause JOB QUANTA OPTION...: returns after the first frame.
pause()
{
	start "$1" b pause --dev to_a --prio "${prio:-3}" --quanta "${@:2}"
}

# message JOB SIZE OPTION...: one message of priority 3 from a, to be sent at "step JOB".
message()
{
	start_traffic "$1" a b --tclass "$prio3" --count 1 --hold --size "${@:2}"
}

# ended_after JOB PAUSE_JOB: the time from the first pause frame to the traffic's end.
ended_after()
{
	echo $((${result[$1.end_ns]} - ${result[$2.first_ns]}))
}

# during_a_pause JOB...: sends the messages during one long pause, and waits for them.
during_a_pause()
{
	local job

	pause pause "$long_pause"
	step "$@"
	for job in "$@"; do
		finish "$job"
	done
}

expect_held()
{
	expect_range "$1 waits for the pause" "$(ended_after "$1" pause)" "long_pause * quantum"
}

expect_passed()
{
	expect_range "$1 ends during the pause" "$(ended_after "$1" pause)" 0 "long_pause * quantum / 2"
}
