#!/usr/bin/env bash
# pack.sh BUILD [FOLDER]: makes an archive of the program without its window, in FOLDER or else in BUILD. It holds all
# libraries, the C library and its loader too, so that it runs on any Linux of the same architecture.
set -euo pipefail

build=$1 destination=${2:-$1}
program=$build/opscope_windowless
[[ -x $program ]] || program=$build/opscope
name=$("$program" --version | tr ' ' -)-linux-$(uname -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder=$scratch/$name

# This component is all but the window and its files for the desktop.
cmake --install "$build" --prefix "$folder" --component Unspecified >/dev/null
install -D "$(dirname "$0")/opscope.sh" "$folder/bin/opscope"
install -D "$program" "$folder/lib/opscope"
! command -v strip >/dev/null || strip "$folder/lib/opscope"

mapfile -t libraries < <(ldd "$program" | sed -nE 's#^(.* => |\s*)(/.*) \(0x.*#\2#p')
patterns=()
for library in "${libraries[@]}"; do
    copy=$folder/lib/$(basename "$library")
    [[ $library != */ld-linux* ]] || copy=$folder/lib/ld.so
    install "$library" "$copy"
    patterns+=("*$library")
done

# The licences of Debian's libraries go with them.
for package in $(dpkg-query --search "${patterns[@]}" 2>/dev/null | cut -d: -f1 | sort -u); do
    licence=/usr/share/doc/$package/copyright
    [[ ! -e $licence ]] || install -D --mode=644 "$licence" "$folder/share/doc/licences/$package"
done

tar --create --gzip --owner=0 --group=0 --file "$destination/$name.tar.gz" --directory "$scratch" "$name"
echo "$destination/$name.tar.gz"
