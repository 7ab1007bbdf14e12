#!/usr/bin/env bash
# wayland_test.sh PROGRAM: opens a trace under a Wayland compositor that has no screen, and reads what the window tells it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$scratch"' EXIT
export XDG_RUNTIME_DIR=$scratch XDG_CONFIG_HOME=$scratch XDG_STATE_HOME=$scratch WAYLAND_DISPLAY=test QT_QPA_PLATFORM=wayland
unset DISPLAY

# await WHAT COMMAND...: repeats the command until it succeeds, for up to a minute.
await() {
    for _ in {1..600}; do
        "${@:2}" && return
        sleep 0.1
    done
    tail -n 20 "$scratch"/*.log >&2
    echo "gave up waiting for $1" >&2
    exit 1
}

has_drawn_the_trace() {
    sed -n '/set_title("healthy.json.gz - opscope")/,$p' "$scratch/window.log" | grep 'attach(wl_buffer' >/dev/null
}

weston --backend=headless-backend.so --no-config --idle-time=0 --socket=test >"$scratch/weston.log" 2>&1 &
await "the compositor" test -S "$scratch/test"

WAYLAND_DEBUG=client "$1" "$(dirname "$0")/../data/planted/healthy.json.gz" 2>"$scratch/window.log" &
window_process=$!
await "a frame after the load" has_drawn_the_trace
grep -q 'set_app_id("opscope")' "$scratch/window.log"
kill -0 "$window_process"
