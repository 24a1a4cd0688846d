# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for ltt, lttctl, lttreport and lttvm. Subcommands and options are read
# from --help, so they cannot fall behind.

# _ltt_offer ARGUMENT...: what compgen finds for the caller's $word.
_ltt_offer() { mapfile -t COMPREPLY < <(compgen "$@" -- "$word"); }

_ltt_sessions() {
	local socket home=/run/ltt

	((EUID == 0)) || home=/tmp/ltt-$EUID
	for socket in "$home"/*.sock; do
		[[ ! -S $socket ]] || basename "$socket" .sock
	done
}

# The value of the caller's $option. Offering nothing leaves file names.
_ltt_value() {
	case $option in
	--arch) _ltt_offer -W 'x86_64 arm64 arm riscv64 s390x ppc64le' ;;
	--kernel) _ltt_offer -W '6.12 6.1 7.2 7.3' ;;
	--format) _ltt_offer -W 'ctf flamegraph lttng perfetto perfetto-proto pprof sqlite svg' ;;
	--context) _ltt_offer -W 'tid pid comm uid cgroup' ;;
	--view) _ltt_offer -W 'processes threads cgroups cpus syscalls files connections all' ;;
	--uid) _ltt_offer -u ;;
	-o | --output | --vmcore | --cgroup | --path | --sysroot | --debug-dir) ;;
	*) compopt +o default 2>/dev/null ;;
	esac
}

_ltt() {
	local program=${1/#\~\//$HOME/} word=$2 option=$3 help i
	local -a command=()

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		if declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
		elif ((COMP_CWORD == i + 1)); then
			_ltt_offer -c
		fi
		return 0
	done

	if [[ $program != *lttvm ]]; then
		if ((COMP_CWORD == 1)); then
			_ltt_offer -W "--help $("$program" --help 2>/dev/null |
				sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')"
			return 0
		fi
		command=("${COMP_WORDS[1]}")
	fi
	help=$("$program" "${command[@]}" --help 2>/dev/null)

	# Bash splits --name=value into three words.
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ $option == -[eop] || $option == --* && $help == *"$option "[A-Z]* ]]; then
		_ltt_value
	elif [[ $word == -* ]]; then
		_ltt_offer -W "$(grep -oE -e '--[a-z][a-z-]*' <<<"$help --help" | sort -u)"
	elif [[ $help == *'usage: lttctl '*' [NAME]'* && ${command[0]} != start ]]; then
		compopt +o default 2>/dev/null
		_ltt_offer -W "$(_ltt_sessions)"
	fi
	return 0
}

complete -o default -F _ltt ltt lttctl lttreport lttvm
