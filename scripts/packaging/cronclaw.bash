# Bash completion for cronclaw. Commands and options come from its own --help.

_cronclaw() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} choices
    if [ "$COMP_CWORD" -eq 1 ]; then
        choices="--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $word == -* ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
    elif [ "$command ${COMP_WORDS[COMP_CWORD - 1]}" = "init --channel" ]; then
        choices='whatsapp telegram cloud terminal'
    elif [ "$COMP_CWORD" -eq 2 ]; then
        case $command in
        cron) choices="install remove" ;;
        skills) choices='add allow revoke' ;;
        mcp) choices='login logout' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}

complete -o default -F _cronclaw cronclaw
