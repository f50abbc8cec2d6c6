#!/usr/bin/env bash
# Gradescope runs this once, as root, from the unpacked zip.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
venv="$(dirname "$source")/venv"
umask 022

# Students' code runs as another user, so it must be the system's Python and not root's own.
find_python() {
    for python in /usr/bin/python3 /usr/bin/python3.1[1-9] /usr/local/bin/python3; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return 0
        fi
    done
    return 1
}
if ! find_python; then
    apt-get update
    export DEBIAN_FRONTEND=noninteractive
    apt-get install -y python3.11-venv || apt-get install -y python3-venv
    find_python
fi

"$python" -m venv "$venv"
"$venv/bin/pip" install --quiet --requirement "$source/requirements.txt"
packages="$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$source/autograder" "$packages/"
"$venv/bin/python" -m compileall -q "$packages/autograder"
chmod -R a+rX "$venv"
chmod 700 "$source"
