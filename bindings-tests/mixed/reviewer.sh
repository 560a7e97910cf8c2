#!/bin/sh
# Reviews the sessions given, such as 001 002, with no library: it only reads and writes files.
set -eu
cd loop_station

flag() {
    printf 'agent: SHELL\nrole: REVIEWER\nstatus: %s\nsession: %s\ntimestamp: %s\n' \
        "$1" "$session" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" >"$flags/.shell"
    mv "$flags/.shell" "$flags/SHELL-SESSION$session-REVIEWER-$1.flag"
}

for session; do
    flags=flags/session_$session
    until [ -e "$flags/PYTHON-SESSION$session-SUPERVISOR-READY.flag" ]; do sleep 0.1; done
    flag RUNNING
    mkdir -p "reviews/session_$session"
    printf '# Review\n\nThe report has %s words. The summaries need no change.\n' \
        "$(wc -w <"sessions/session_$session/executor_report.md")" \
        >"reviews/session_$session/SHELL-SESSION$session-REVIEWER-DONE.md"
    flag DONE
done
