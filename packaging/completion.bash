# Completion for corewright. It asks the command itself, so it knows what that version knows.
# shellcheck shell=bash

_corewright() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local commands command=${COMP_WORDS[1]} choices
    commands=$("$program" --help | sed -En 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
    grep -qxF -- "$command ${COMP_WORDS[2]}" <<<"$commands" && command+=" ${COMP_WORDS[2]}"
    # shellcheck disable=SC2086
    if ((COMP_CWORD == 1)); then
        choices=$(cut -d' ' -f1 <<<"$commands" | uniq)
    elif [[ $before == -t || $before == --target ]]; then
        choices=$("$program" targets | cut -d' ' -f1)
    elif [[ $before == -f || $before == --format ]]; then
        choices=$("$program" build --help | sed '1,/^Formats:/d')
    elif [[ $word == -* ]]; then
        choices=$("$program" $command --help 2>/dev/null | grep -Eo '^ +(-[^ ]+ )+' | tr -d ,)
    elif ((COMP_CWORD == 2)); then
        choices=$(awk -v first="${COMP_WORDS[1]}" '$1 == first { print $2 }' <<<"$commands")
    fi
    local IFS=$' \n'
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}

complete -o default -F _corewright corewright
