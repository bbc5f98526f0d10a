# acpx for one prompt. Usage: acpx.sh AGENT PROMPT allow|deny [--config-option=mode=MODE]
agent=$1 prompt=$2
case $3 in allow) policy=--approve-all ;; deny) policy=--deny-all ;; *) exit 2 ;; esac
shift 3
exec acpx --agent "$agent" "$policy" exec "$@" "$prompt"
