#!/bin/sh
# Usage: sh versions.sh [CHALLENGE]
# Compares the programs on this computer with those that the server judges with.
# It exits with 1 if one differs in the first two parts of its number, or a needed one is missing.

status=0
seen=

# Takes the command that prints a version, its number on the server, and whether every team needs that program.
compare() {
    case $seen in *"<$1 $2>"*) return ;; esac
    seen="$seen<$1 $2>"
    if ! printed=$(sh -c "$1" 2>&1 </dev/null); then
        echo "missing    ${1%% *}: the server has $2"
        [ "$3" = optional ] || status=1
        return
    fi
    number=$(echo "$printed" | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)
    [ -n "$number" ] || number=$(echo "$printed" | grep -oE '[0-9]+' | head -n 1)
    if [ "$number" = "$2" ]; then
        echo "same       ${1%% *} $2"
    elif [ "$(echo "$number" | cut -d. -f1-2)" = "$(echo "$2" | cut -d. -f1-2)" ]; then
        echo "close      ${1%% *}: you have $number, and the server has $2"
    else
        echo "DIFFERENT  ${1%% *}: you have $number, and the server has $2"
        status=1
    fi
}

wanted=${1%/}
@CHALLENGES@

[ -n "$seen" ] || { echo "No version is known for $wanted. Give the name of a challenge's folder." >&2; exit 2; }
[ $status = 0 ] || echo "So a test may pass here and fail on the server, or the reverse. See README.md."
exit $status
