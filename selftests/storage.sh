#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# engine: qemu
#
# A user in the kernel: NVMe over Fabrics, with 1 % loss each way. Its host and its
# target both work only in the initial namespace.
#
#   a (host) [netem] --- [netem] b (target)

# shellcheck source=selftests/lib.sh
source "${0%/*}/lib.sh"

nqn=rxt_storage
nvmet=/sys/kernel/config/nvmet
lanes=4
lane_kib=1024

# Without these rules the connection manager sees a local address, and never uses the link.
force_over_the_link()
{
	local rule end self peer

	ip rule add pref 100 lookup local
	defer ip rule del pref 100
	ip rule del pref 0
	defer ip rule add pref 0 lookup local
	for rule in "a 1 2" "b 2 1"; do
		read -r end self peer <<< "$rule"
		ip route add "198.18.0.$peer" dev "rxt_$end" table "1800$self"
		ip rule add pref "1$self" iif lo from "198.18.0.$self" to "198.18.0.$peer" lookup "1800$self"
		defer ip rule del pref "1$self"
	done
}

# export_disk FILE
export_disk()
{
	local subsystem=$nvmet/subsystems/$nqn port=$nvmet/ports/4791

	modprobe -a configfs nvmet-rdma nvme-rdma
	[[ -d $nvmet ]] || mount -t configfs configfs /sys/kernel/config
	mkdir "$subsystem" "$subsystem/namespaces/1" "$port"
	defer rmdir "$port" "$subsystem/namespaces/1" "$subsystem"
	echo 1 > "$subsystem/attr_allow_any_host"
	echo -n "$1" > "$subsystem/namespaces/1/device_path"
	echo 1 > "$subsystem/namespaces/1/buffered_io"
	echo 1 > "$subsystem/namespaces/1/enable"
	echo rdma > "$port/addr_trtype"
	echo ipv4 > "$port/addr_adrfam"
	echo 198.18.0.2 > "$port/addr_traddr"
	echo 4420 > "$port/addr_trsvcid"
	ln -s "$subsystem" "$port/subsystems"
	defer rm "$port/subsystems/$nqn"
}

# shellcheck disable=SC2317
disconnect()
{
	echo 1 > "/sys/class/nvme/$1/delete_controller"
}

# Sets $controller and $disk. A controller that fails stays away, so no reset goes unseen.
connect()
{
	local path=transport=rdma,host_traddr=198.18.0.1,traddr=198.18.0.2,trsvcid=4420 fabrics reply

	exec {fabrics}<> /dev/nvme-fabrics
	echo "$path,nqn=$nqn,queue_size=16,ctrl_loss_tmo=0" >&"$fabrics"
	read -r -u "$fabrics" reply
	exec {fabrics}>&-
	[[ $reply =~ instance=([0-9]+) ]]
	controller=nvme${BASH_REMATCH[1]}
	defer disconnect "$controller"
	disk=/dev/${controller}n1
	wait_for test -b "$disk"
}

# copy FROM TO FLAG: in lanes that run at once, with requests from 4 KiB to 256 KiB.
copy()
{
	local lane kib blocks

	for ((lane = 0; lane < lanes; lane++)); do
		kib=$((4 << 2 * lane)) blocks=$((lane_kib / kib))
		spawn "lane$lane" - dd "if=$1" "of=$2" "$3" conv=notrunc status=none "bs=${kib}K" \
			"count=$blocks" "skip=$((lane * blocks))" "seek=$((lane * blocks))"
	done
	for ((lane = 0; lane < lanes; lane++)); do
		finish "lane$lane"
	done
}

complaints()
{
	dmesg | grep -cE 'nvmet?(_rdma)?[ :].*(error recovery|[Rr]econnect|resetting|timeout|failed)' || true
}

# nvme_survives_loss MODE
nvme_survives_loss()
{
	local kib=$((lanes * lane_kib)) end controller disk before

	flat_pair
	force_over_the_link
	configure a recovery mode "$1"
	configure b recovery mode "$1"
	head -c "${kib}K" /dev/urandom > "$scratch/written"
	rm -f "$scratch/backing" "$scratch/read"
	truncate -s "${kib}K" "$scratch/backing"
	export_disk "$scratch/backing"
	connect
	before=$(complaints)
	for end in a b; do
		tc qdisc add dev "rxt_$end" root netem loss 1%
	done

	copy "$scratch/written" "$disk" oflag=direct
	cmp "$scratch/written" "$scratch/backing"
	copy "$disk" "$scratch/read" iflag=direct
	cmp "$scratch/written" "$scratch/read"

	expect_eq "controller" "$(< "/sys/class/nvme/$controller/state")" live
	expect_eq "NVMe's complaints" "$(complaints)" "$before"
	for end in a b; do
		expect_eq "$end: recovery of its RC QPs" "$(rxectl -j qp show dev "rxt_$end" |
			jq -r '[.[] | select(.type == "rc").recovery] | unique | join(" ")')" "$1"
		# A packet carries 1 KiB at most.
		expect_range "$end: packets on the link" "$(qdisc_counter "$end" packets)" "$kib"
		expect_range "$end: packets lost" "$(qdisc_counter "$end" drops)" "$kib / 200"
		tc qdisc del dev "rxt_$end" root
	done
}

run_cases "nvme_survives_loss "{gbn,sr}
