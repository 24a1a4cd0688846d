# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the script
#
# What the scripts share: the checkout, the cache, and messages.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
caches=$(realpath -m "${LTT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ltt}")

say() { echo "ltt: $*" >&2; }
die() { say "$@"; exit 1; }
