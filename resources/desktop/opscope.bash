# Bash completion for opscope. Views, options and keys come from the program's own help, so they cannot go stale.
# shellcheck shell=bash

_opscope() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=''
    case $previous in
    -select | --select | -order_by | --order_by)
        words=$("$1" --help | sed -n "/^Keys of -${previous##*-}:/{n;p}")
        ;;
    -output | --output) words='stdout json csv none' ;;
    *)
        if [[ $current == -* ]]; then
            words="$("$1" --help | sed -n 's/^  \(--\?[a-z_]*\).*/\1/p') --help --version"
        elif ((COMP_CWORD == 1)); then
            words="$("$1" --help | sed -n 's/.*VIEW is //p' | tr '|' ' ') record advise reduce shell"
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _opscope opscope
