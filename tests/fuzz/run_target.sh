#!/usr/bin/env bash
# run_target.sh BUILD SECONDS PROGRAM: fuzzes one target from the project's fixtures. A finding is left in
# BUILD/findings; once it is fixed, shrink it and keep it under tests/fuzz/regressions/<target>/.
set -euo pipefail

build=$1 seconds=$2 program=$3
target=${program#fuzz_}
here=$(cd "$(dirname "$0")" && pwd)
corpus=$build/corpus/$target
mkdir -p "$build/findings"
python3 -B "$here/make_corpus.py" "$target" "$corpus"

# A database takes a page for each of its tables.
longest_bytes=5000
[[ $target != database ]] || longest_bytes=16000

log=$build/$target.log
if "$build/tests/fuzz/$program" "$corpus" -max_total_time="$seconds" -max_len=$longest_bytes -timeout=20 -dict="$here/words.dict" \
    -artifact_prefix="$build/findings/$target-" >"$log" 2>&1; then
    echo "$target: $(tail -1 "$log"), $(grep -o 'cov: [0-9]*' "$log" | tail -1)"
else
    echo "$target: a finding; see $log" >&2
    exit 1
fi
