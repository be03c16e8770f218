#!/bin/bash
# Scores audits of public programs against public_programs.tsv. Needs jq.
#
#   tests/benchmarks/score.sh FOLDER [SET]
#
# FOLDER has NAME.json from `fairspeed audit --json` for each program that gave one. An audit is right
# if its verdict is one of the label's, its headline's timers stop at the label's lines, and it has
# no error that the label lacks.
set -euo pipefail
export LC_ALL=C

score() {
    jq -r --arg verdicts "$2" --arg cpu "$3" --arg gpu "$4" --arg errors "$5" '
        def among($list): tostring | IN($list | split("|")[]);
        def stop($row): .audit.timers[] as $timer | select($timer.name == .workloads[0].implementations[$row].name) | $timer.stop.line, $timer.caller.line;
        [(.verdict | among($verdicts))
             and ($cpu == "-" or ([stop(0)] | any(among($cpu))))
             and ($gpu == "-" or ([stop(1)] | any(among($gpu))))
             and all(.findings[] | select(.severity == "error").rule; startswith("claim-") or among($errors)),
         .audit.wall_s - (.audit.build.wall_s // 0)] | @tsv' "$1" 2>/dev/null || printf 'false\tinf\n'
}

printf '\tPrograms\tRight\tMedian beyond the build, s\n'
grep -v '^#' "$(dirname "$0")/public_programs.tsv" | tail -n +2 | while IFS=$'\t' read -r set name verdicts cpu gpu errors _; do
    [[ $set == "${2:-$set}" ]] || continue
    printf '%s\t%s\n' "$set" "$(score "$1/$name.json" "$verdicts" "$cpu" "$gpu" "$errors")"
done | sort -t$'\t' -k1,1 -k3,3g | awk -F'\t' '
    !count[$1] { sets[++set_count] = $1 }
    { seconds[$1, ++count[$1]] = $3; right[$1] += $2 == "true" }
    END {
        for (i = 1; i <= set_count; i++) {
            n = count[sets[i]]
            median = (seconds[sets[i], int((n + 1) / 2)] + seconds[sets[i], int(n / 2) + 1]) / 2
            printf "%s\t%d\t%d\t%.1f\n", sets[i], n, right[sets[i]], median
        }
    }'
