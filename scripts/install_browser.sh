#!/bin/sh
# The tests of the pages need Chromium or Chrome. Install Debian's if there is none.
set -eu
for name in "${DEMUR_TEST_BROWSER:-chromium}" chromium-browser google-chrome; do
    if command -v "$name" >/dev/null; then exit 0; fi
done
if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "No browser was found. Install Chromium, or set DEMUR_TEST_BROWSER to Chrome's path." >&2
    exit 0
fi
export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
