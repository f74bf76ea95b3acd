#!/usr/bin/env bash
# Installs the Debian packages that `venv`, `driver` or `test` lacks, or says how to and fails.
set -euo pipefail

missing=()
need() { command -v "$1" > /dev/null || missing+=("${2:-$1}"); }

if [ "$1" = venv ]; then
    "$2" -c 'import ensurepip' 2> /dev/null || missing+=(python3-venv)
elif [ -e /etc/debian_version ]; then
    # Playwright's driver links to it, and Debian's base lacks it.
    compgen -G '/usr/lib/*/libatomic.so.1' > /dev/null || missing+=(libatomic1)
fi
if [ "$1" = test ]; then
    for program in chromium chromium-headless-shell curl epubcheck firefox-esr wget; do
        need "$program"
    done
    need systemd-analyze systemd
    need tesseract tesseract-ocr
    need /usr/sbin/nginx nginx-light
    compgen -G '/usr/lib/postgresql/*/bin/initdb' > /dev/null || missing+=(postgresql)
fi
((${#missing[@]})) || exit 0

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
echo "These system packages are needed: ${missing[*]}" >&2
# Without a terminal, sudo could not ask for a password.
if command -v apt-get > /dev/null && { [ -t 0 ] || "${as_root[@]}" ${as_root:+-n} true; } 2> /dev/null; then
    echo "Installing them with apt-get." >&2
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" > /dev/null &&
        exit 0
fi
echo "They could not be installed from here. On Debian, run:" >&2
echo "    sudo apt-get update && sudo apt-get install ${missing[*]}" >&2
exit 1
