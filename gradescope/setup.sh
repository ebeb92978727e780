#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
# See docs/guides/mark-on-gradescope.md.
set -euo pipefail

source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")

wheels=("$source"/arena_harness-*.whl)
if [ "${#wheels[@]}" -ne 1 ] || [ ! -f "${wheels[0]}" ]; then
    echo "The zip needs one wheel of Arena. Make it with: pip wheel --no-deps . -w gradescope" >&2
    exit 1
fi

# Arena needs Python 3.11 or later, and the default image, Ubuntu 22.04, has 3.10.
python=python3
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y python3 python3-venv
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        apt-get install -y software-properties-common gpg-agent
        add-apt-repository -y ppa:deadsnakes/ppa
        apt-get install -y python3.12 python3.12-venv
        python=python3.12
    fi
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --no-cache-dir "${wheels[0]}"
if [ -f "$source/requirements.txt" ]; then
    "$root/venv/bin/python" -m pip install --no-cache-dir -r "$source/requirements.txt"
fi

# A mistake in the config should stop the build, rather than reach the first student.
mkdir -p "$source/class/submission"
"$root/venv/bin/python" -m arena check "$source/autograder.yaml"
