#!/usr/bin/env bash
# portable_test.sh BUILD: checks the program without its window. It must configure without Qt, and its archive must run
# from any folder with none of this machine's libraries.
set -euo pipefail

build=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "$1" >&2
    exit 1
}

cached() {
    sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"
}

cmake -S "$root" -B "$scratch/build" -G Ninja -DOPSCOPE_WINDOW=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Qt6=ON \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" -DCMAKE_PREFIX_PATH="$(cached CMAKE_PREFIX_PATH)" &>"$scratch/log" ||
    fail "$(<"$scratch/log")"
commands=$(ninja -C "$scratch/build" -t commands opscope)
[[ $commands == *main_without_window* && $commands != *[Qq]t6* ]] || fail "the build without a window names Qt"

mkdir "$scratch/some folder"
tar -xf "$("$root/resources/portable/pack.sh" "$build" "$scratch")" -C "$scratch/some folder" --strip-components=1
ln -s "$scratch/some folder/bin/opscope" "$scratch/link"
cd "$scratch"

trace=$root/tests/data/planted/healthy.json.gz
[[ $(./link advise "$trace") == "$("$build/opscope" advise "$trace")" ]] || fail "the archive gives other advice"

# The loader writes a log for each process, and that of the program names re2.
LD_DEBUG=libs LD_DEBUG_OUTPUT=$scratch/loader ./link --version >/dev/null
libraries=$(sed -sn '/find library=libre2/,$p' loader.* | grep 'calling init')
outside=$(grep -v "init: $scratch/some folder/" <<<"$libraries") && fail "it uses this machine's $outside"

# The recorder is found, and the recorded program gets none of the archive's libraries.
seen=$(./link record --no_diagnosis --into recording -- env 2>/dev/null || true)
[[ $seen == *"PYTHONPATH=$scratch/some folder/lib/python3/"* ]] || fail "the recorder was not found"
[[ $seen != *LD_LIBRARY_PATH=*"some folder"* ]] || fail "the recorded program would use the archive's libraries"

message=$(./link "$trace" 2>&1) && fail "it claims to have a window"
[[ $message == *"this build has no window"* ]] || fail "without a window it says: $message"
