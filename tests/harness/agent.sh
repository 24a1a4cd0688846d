# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# agent.sh DIRECTORY, or agent.sh ARCHIVE MAP_CAT
#
# The guest's half of guest.py. The arguments tell where the workloads are.
# Each request is a line, and so is its reply:
#
#   run JOB   run JOB.sh with its output in JOB.out and JOB.err; the status
#   reset     undo what the last test left behind; 0 if that worked

tracing=/sys/kernel/tracing

# Kernel threads and zombies have no executable. A zombie's other threads do.
list_processes() {
	processes=
	for exe in /proc/[0-9]*/task/[0-9]*/exe; do
		[ -e "$exe" ] || continue
		exe=${exe#/proc/}
		processes="$processes ${exe%%/*}"
	done
}

# A tracing session ends with the last process that holds it.
kill_strays() {
	for _ in $(seq 200); do
		list_processes
		found=
		for pid in $processes; do
			case "$at_boot " in
			*" $pid "*) ;;
			*) kill -KILL "$pid" 2>/dev/null; found=1 ;;
			esac
		done
		[ "$found" ] || return 0
		sleep 0.05
	done
	return 1
}

reset() {
	kill_strays || return
	rm -rf /run/ltt /tmp/t
	for online in /sys/devices/system/cpu/cpu*/online; do
		[ -e "$online" ] || continue
		read -r state <"$online"
		[ "$state" = 1 ] || echo 1 >"$online" || return
	done
	read -r state <$tracing/events/enable
	if [ "$state" != 0 ]; then
		echo 0 >$tracing/events/enable && : >$tracing/trace || return
	fi
	[ ! -e /sys/module/ltt_nmi_test ] || rmmod ltt_nmi_test || return
	[ -z "$had_tracer" ] || [ -e /dev/ltt ] || modprobe ltt
}

# Unpacked into memory: an exec in the shared directory waits for the host.
programs=$1
if [ ! -d "$programs" ]; then
	programs=/run/programs
	mkdir $programs && "$2" "$1" | tar -xo -C $programs || exit
fi
PATH=$programs:$PATH
# The search for leaks would run a tracer of its own at each exit.
if [ "${LTT_SANITIZED-}" ]; then
	PATH=$LTT_SANITIZED:$PATH
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
fi

had_tracer=
[ ! -e /dev/ltt ] || had_tracer=1
list_processes
at_boot=$processes

echo 0
# Not ">>": over 9p, two appends at once can land at the same offset.
while read -r request job; do
	case $request in
	run) setsid sh "$job.sh" </dev/null >"$job.out" 2>"$job.err" ;;
	reset) reset >&2 ;;
	esac
	echo $?
done
