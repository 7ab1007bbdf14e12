#!/usr/bin/env bash
# install.sh BUILD PREFIX: installs a finished build for one user, and tells the desktop about it.
set -euo pipefail

build=$1 prefix=$2
cmake --install "$build" --prefix "$prefix" --strip >/dev/null

# The desktop's PATH may lack the prefix.
entry=$prefix/share/applications/opscope.desktop
text=$(<"$entry")
printf '%s\n' "${text/Exec=opscope/"Exec=$([[ $prefix == *[[:space:]]* ]] && echo "\"$prefix/bin/opscope\"" || echo "$prefix/bin/opscope")"}" >"$entry"
# A machine without a desktop has no such databases.
if command -v update-mime-database >/dev/null && command -v update-desktop-database >/dev/null; then
    XDG_DATA_HOME=$prefix/share update-mime-database "$prefix/share/mime"
    update-desktop-database "$prefix/share/applications"
fi

# Under a user's prefix Python looks in a folder that is named after its version.
if version=$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null); then
    mkdir -p "$prefix/lib/python$version/site-packages"
    cp -r "$prefix/lib/python3/dist-packages/opscope" "$prefix/lib/python$version/site-packages/"
fi
