#!/usr/bin/env bash
# desktop_test.sh BUILD: installs into a scratch prefix and opens a profile as a file manager would. Run under xvfb-run.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
program=$scratch/prefix/bin/opscope
window_process=''
trap '[[ -z $window_process ]] || kill "$window_process"; rm -rf "$scratch"' EXIT
export HOME=$scratch XDG_DATA_HOME=$scratch/prefix/share XDG_CONFIG_HOME=$scratch/config XDG_STATE_HOME=$scratch/state XDG_CURRENT_DESKTOP=GNOME
unset QT_QPA_PLATFORM WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS

same() {
    [[ $1 == "$2" ]] || { echo "$3: got '$1', expected '$2'" >&2 && exit 1; }
}

"$root/resources/desktop/install.sh" "$1" "$scratch/prefix"
desktop-file-validate "$XDG_DATA_HOME/applications/opscope.desktop"
cd "$scratch"

while read -r name type; do
    cp "$root/tests/data/odd/clean.json" "$name"
    same "$(xdg-mime query filetype "$name")" "$type" "$name"
    [[ $type != application/x-* ]] || same "$(xdg-mime query default "$type")" opscope.desktop "$type"
done <<'LIST'
a.tfprof application/x-tfprof
profile_0 application/x-tfprof
profile_100 application/x-tfprof
run_meta_3 application/x-tensorflow-run-metadata
host.xplane.pb application/x-xplane
a.pt.trace.json application/x-profiler-trace
a.pt.trace.json.gz application/x-compressed-profiler-trace
host.trace.json.gz application/x-compressed-profiler-trace
a.pt.trace.json.zst application/x-zstd-compressed-profiler-trace
4711_results.db application/x-rocpd
settings.json application/json
run_meta_notes.txt text/plain
backup.gz application/gzip
LIST

cp "$XDG_DATA_HOME/opscope/samples/seq2seq.tfprof.gz" "my model é.tfprof"
gio open "my model é.tfprof"
window=$(timeout 60 xdotool search --sync --name '^my model .*\.tfprof - opscope$' | head -1)
window_process=$(xdotool getwindowpid "$window")
same "$(readlink "/proc/$window_process/exe")" "$program" "the program behind the window"

# shellcheck source=/dev/null
source "$XDG_DATA_HOME/bash-completion/completions/opscope"
COMP_WORDS=(opscope op -order_by accel) COMP_CWORD=3
_opscope "$program"
same "${COMPREPLY[*]}" accelerator_micros "completion"
same "$(PATH=$scratch/prefix/bin:$PATH PYTHONUSERBASE=$scratch/prefix python3 -c \
    'import opscope; print(opscope.profile("profile_0", cmd="op").total_exec_micros)')" 300 "the Python module"
