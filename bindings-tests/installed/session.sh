#!/bin/sh
# One reviewed session through the installed command. Usage: session.sh COMMAND PROJECT
set -eu
program=$1 project=$2
station() { "$program" -C "$project" "$@" >&2; }

station init --goal "Less loss" --max-sessions 1 --evidence loss --reviewer B
station start --agent A
station submit --agent A --report "It fell." --proposal "Go on."
station ready --agent A --analysis "It holds."
station review --agent B --text "I agree."
station decide --agent A --decision keep --reason "It is better."
station audit
echo "audit ok: true"
