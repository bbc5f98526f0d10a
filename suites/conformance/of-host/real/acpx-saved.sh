# acpx with a saved session. Usage: acpx-saved.sh AGENT PROMPT [MODE]
set -e
acpx --agent "$1" sessions new
if [ -n "$3" ]; then acpx --agent "$1" set-mode "$3"; fi
acpx --agent "$1" --ttl 1 prompt "$2"
