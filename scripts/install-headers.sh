#!/bin/sh
# PyPI has no Linux wheels of pycairo and ManimPango, and no macOS wheel of pycairo, so what they
# are compiled with comes from the system's package manager.
set -eu
python=${1:-python3}

has() { command -v "$1" >/dev/null 2>&1; }

version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')

missing=""
has cc || missing="$missing, a C compiler"
{ has pkg-config && pkg-config --exists cairo pangocairo; } || missing="$missing, the Cairo and Pango headers"
python_is_whole=yes
"$python" -c 'import ensurepip, os, sys, sysconfig
sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' 2>/dev/null || python_is_whole=""
[ -n "$python_is_whole" ] || missing="$missing, Python's headers or venv module"

if [ -n "$missing" ]; then
    echo "Missing:${missing#,}."
    sudo=sudo
    [ "$(id -u)" != 0 ] || sudo=""
    refresh=true
    if [ "$(uname)" = Darwin ] && has brew; then
        install="brew install pkgconf cairo pango"
    elif has apt-get; then
        refresh="$sudo apt-get update"
        install="$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y"
        install="$install build-essential pkg-config libcairo2-dev libpango1.0-dev"
        [ -n "$python_is_whole" ] || install="$install python$version-dev python$version-venv"
    elif has dnf; then
        install="$sudo dnf install -y gcc pkgconf-pkg-config cairo-devel pango-devel python3-devel"
    elif has pacman; then
        install="$sudo pacman -S --needed --noconfirm base-devel cairo pango"
    elif has zypper; then
        install="$sudo zypper install -y gcc pkg-config cairo-devel pango-devel python3-devel"
    else
        echo "No known package manager was found. Install those yourself, or use the conda-forge route in README.md." >&2
        exit 1
    fi
    echo "About to run: ${install# }"
    $refresh
    $install
fi
