#!/usr/bin/env bash
# run_target.sh BUILD SECONDS PROGRAM: fuzzes one target from the project's fixtures. A finding is left in
# BUILD/findings; once it is fixed, shrink it and keep it under tests/fuzz/regressions/<target>/.
set -euo pipefail

build=$1 seconds=$2 program=$3
target=${program#fuzz_}
here=$(cd "$(dirname "$0")" && pwd)
corpus=$build/corpus/$target
mkdir -p "$corpus" "$build/findings"

# A fixture's beginning is a seed too, since readers take files that are cut short.
if [[ $target != command ]]; then
    find "$here/../data" "$here/../../resources/samples" -type f -not -path '*/cases/*' -print0 |
        while IFS= read -r -d '' fixture; do
            seed=$corpus/seed-$(cksum <<<"$fixture" | cut -d' ' -f1)
            { gzip -dcf "$fixture" 2>/dev/null || true; } | head -c 5000 >"$seed" || true
            [[ $target != detection ]] || head -c 2000 "$fixture" >"$seed.packed"
        done
fi
for folder in seeds regressions; do
    [[ ! -d $here/$folder/$target ]] || cp "$here/$folder/$target"/* "$corpus/"
done

log=$build/$target.log
if "$build/tests/fuzz/$program" "$corpus" -max_total_time="$seconds" -max_len=5000 -timeout=20 -dict="$here/words.dict" \
    -artifact_prefix="$build/findings/$target-" >"$log" 2>&1; then
    echo "$target: $(tail -1 "$log")"
else
    echo "$target: a finding; see $log" >&2
    exit 1
fi
