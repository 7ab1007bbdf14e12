#!/bin/sh
# Starts the program of the portable archive with the libraries beside it. They are named to the loader and not in the
# environment, so the programs that opscope runs keep their own.
lib=$(dirname "$(readlink -f "$0")")/../lib
exec "$lib/ld.so" --inhibit-rpath '' --library-path "$lib" "$lib/opscope" "$@"
