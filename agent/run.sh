#!/bin/sh
# Runs this checkout's cronclaw from any directory: one poll, or the command given.
set -eu

checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
if [ ! -x "$checkout/build/cronclaw" ]; then
    echo "cronclaw is not built yet: run make in $checkout" >&2
    exit 1
fi
# A checkout is its own home only if it has been made one, so that private files stay out of git.
if [ -f "$checkout/.env" ] || [ -f "$checkout/state/cronclaw.db" ]; then
    export CRONCLAW_HOME="${CRONCLAW_HOME:-$checkout}"
    # These two are tracked as empty forms, which .gitignore cannot cover. Once is enough.
    if [ -e "$checkout/.git" ] && [ ! -e "$checkout/build/forms-hidden" ]; then
        git -C "$checkout" update-index --skip-worktree contacts.md soul/USER.md &&
            touch "$checkout/build/forms-hidden"
    fi
fi
[ $# -gt 0 ] || set -- poll
exec "$checkout/build/cronclaw" "$@"
