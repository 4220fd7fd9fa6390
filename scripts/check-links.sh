#!/bin/sh
# usage: check-links.sh FOLDER
# Follows every relative link in the Markdown pages under the folder, down to its heading.
set -eu

has_heading() {
    sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -qxF -- "$2"
}

broken_links() {
    grep -o ']([^):]*)' "$1" | sed 's/^](//; s/)$//' | while IFS='#' read -r file heading; do
        target=$(dirname "$1")/${file:-$(basename "$1")}
        if [ ! -e "$target" ] || { [ -n "$heading" ] && ! has_heading "$target" "$heading"; }; then
            echo "$1: the link to $file${heading:+#$heading} leads nowhere"
        fi
    done
}

[ -f "$1/README.md" ] || { echo "$1 has no README.md" >&2 && exit 1; }
broken=$(find "$1" -name '*.md' | while read -r page; do broken_links "$page"; done)
[ -z "$broken" ] || { echo "$broken" >&2 && exit 1; }
