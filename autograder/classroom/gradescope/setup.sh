#!/usr/bin/env bash
# Gradescope runs this once, as root, from the unpacked zip.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
venv="$(dirname "$source")/venv"
umask 022

# The image's own Python is too old for the grader, so uv finds or fetches another.
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --target "$source/tools" uv
uv="$source/tools/bin/uv"
# Students' code runs as another user, so that Python must not be in root's home.
export UV_PYTHON_INSTALL_DIR="$venv-python" PATH=/usr/local/bin:/usr/bin:/bin
mkdir -p "$UV_PYTHON_INSTALL_DIR"
"$uv" venv --quiet --python 3.15 "$venv"
"$uv" pip install --quiet --compile-bytecode --no-cache --python "$venv" -r "$source/requirements.txt"
packages="$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$source/autograder" "$packages/"
"$venv/bin/python" -m compileall -q "$packages/autograder"
chmod -R a+rX "$venv" "$UV_PYTHON_INSTALL_DIR"
chmod 700 "$source"
