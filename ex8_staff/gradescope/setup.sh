#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    apt-get install --yes python3-venv libseccomp2
fi

# Student code runs as another user, who may read the environment and nothing else here.
umask 022
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --no-cache-dir --requirement "$root/source/requirements.txt"
cp -r "$root/source/student/ex8" "$("$root/venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')"
chmod -R a+rX "$root/venv"
