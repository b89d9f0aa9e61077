#!/bin/sh
# Submits one challenge, and leaves your work on the others out of it.
#   sh submit.sh NAME          is an attempt
#   sh submit.sh --try NAME    runs the public checks, and never counts
set -eu
cd "$(git rev-parse --show-toplevel)"

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

branch=main
if [ "${1-}" = --try ]; then
    branch=try
    shift
elif [ $# -eq 2 ] && [ "$2" = --try ]; then
    branch=try
    set -- "$1"
fi
[ $# -eq 1 ] || stop "Name one challenge: sh submit.sh NAME, or sh submit.sh --try NAME"
case "${1%/}" in
@CASES@
    *) stop "There is no challenge $1. Choose from: @KNOWN@." ;;
esac

if [ $branch = try ]; then
    # This commit is on no branch of yours, so a later submission cannot take it along.
    GIT_INDEX_FILE=$(git rev-parse --absolute-git-dir)/try-index
    export GIT_INDEX_FILE
    git read-tree HEAD
    git add -A -- "$folder"
    commit=$(git commit-tree -p HEAD -m "Try $folder" "$(git write-tree)")
    exec git push -q --force origin "$commit:refs/heads/try"
fi

# The pull succeeds even if it leaves a conflict between what it took in and your uncommitted work.
[ -n "$(git ls-files --unmerged)" ] || git pull -q --no-rebase --no-edit --ff --autostash origin main
conflicts=$(git diff --name-only --diff-filter=U)
[ -z "$conflicts" ] || stop "Nothing was submitted, since you and someone else changed the same part of:" "$conflicts" \
    "In each, keep what is right, and delete the lines with <<<<<<<, ======= and >>>>>>>. Then: git add FILE"
# The other tasks whose sources are changed by commits of yours that have not been pushed, merges included.
unpushed=$(git log -c --format= --name-only HEAD --not origin/main --glob='refs/remotes/origin/upstrea[m]' \
    -- @SOURCES@ ":!$folder" | cut -d/ -f1 | sort -u | xargs)
[ -z "$unpushed" ] || stop "Nothing was submitted, since your commits would submit this too: $unpushed" \
    "To undo those commits, and keep your files as they are: git reset origin/main"
git add -A -- "$folder"
git diff --cached --quiet -- "$folder" || git commit -q -m "Submit $folder" -- "$folder"
[ "$(git rev-parse HEAD)" != "$(git rev-parse origin/main)" ] ||
    stop "Nothing has changed in $folder/, so nothing was submitted. Your work must be saved in that folder."
exec git push -q origin HEAD:main
