#!/usr/bin/env bash
# Prints the table of docs/performance.md for sizes just off the defaults. For each tuned kernel that
# the documents have at three sizes, it gives the outer two rates as shares of the middle one. Needs jq.
#
#   tests/benchmarks/off_sizes.sh DOCUMENT...
set -euo pipefail
: "${1:?Name documents at the default sizes, and at one less and one more}"
jq -rs '
    def rates: .workloads[] | . as $workload | .implementations[] | select(.role == "tuned")
        | {kernel: "\([$workload.name, $workload.layout // empty] | join(", ")) | \(.side | ascii_upcase) \(.name)",
           size: ($workload.size | first(.[])), rate: ($workload.flops / (.device_s // .median_s))};

    "| Workload | Kernel | One less | One more |", "|---|---|--:|--:|",
    ([.[] | rates] | group_by(.kernel)[] | select(length == 3) | sort_by(.size) | .[1].rate as $middle
        | "| \(.[0].kernel) | \([.[0, 2] | "\(100 * .rate / $middle | round)%"] | join(" | ")) |")
' "$@"
