#!/bin/bash
# What tracing costs a program, and how the analysis scales. Without a GPU, launches go to the
# tests' simulated one, which shows the recorder's own cost and not CUPTI's.
# Needs jq and GNU time. Usage: tests/benchmarks/audit.sh [BUILD_FOLDER]
set -euo pipefail
export LC_ALL=C
build=$(realpath "${1:-build}")
cases=$(dirname "$0")/cases
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# It exits 1 if it finds a fault.
audit() { "$build/bin/fairspeed" audit --budget 0 --json - "$@" </dev/null || [ $? -eq 1 ]; }

# What a program prints under audit.
traced() { audit "$@" | jq -j '.audit.programs[0].output'; }

# The same lines with audit's own figures. The first timer is the program's warm-up.
reported() {
    audit -- "$1" | jq -r '.audit | [(.programs[0].output | split("\n")[:-1]), .timers[1:]] | transpose[]
        | "timer \(.[0] | split(" ")[1]) \(.[1].read_s * 1e7 | round / 10)"'
}

cc -O2 -g "$cases/timed_chain.c" -o "$folder/chain"
for _ in 1 2 3; do
    echo "plain:  $("$folder/chain")"
    echo "traced: $(traced -- "$folder/chain")"
done

# The median of seven runs of a command, for each line "timer NAME VALUE" that it prints.
medians() {
    for _ in 1 2 3 4 5 6 7; do "$@"; done | sort -k2,2 -k3,3g | awk 'NR % 7 == 4 { print $2, $3 }'
}

if nvidia-smi -L >/dev/null 2>&1; then
    nvcc -O2 -g -arch=native "$cases/gpu_timers.cu" -o "$folder/timers"
    medians "$folder/timers" >"$folder/plain"
    echo "Timers round a kernel, in us: plain, and as audit reports them"
    medians reported "$folder/timers" | join "$folder/plain" -
else
    echo "The GPU is simulated."
    export LD_LIBRARY_PATH=$build/tests/stand_in NVCC_PREPEND_FLAGS='-cudart shared' STAND_IN_KERNEL_NS=1
fi
nvcc -O2 -g "$cases/many_launches.cu" -o "$folder/launches"
for count in ${LAUNCHES-250000 500000 1000000}; do
    echo "$count launches"
    echo "  plain:  $("$folder/launches" "$count")"
    echo "  traced: $(traced --trace "$folder/launches.trace" -- "$folder/launches" "$count")"
    env time -f "  replayed in %e s and %M KiB" "$build/bin/fairspeed" audit "$folder/launches.trace" >/dev/null
done
