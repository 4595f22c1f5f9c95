# Completion for corewright. It asks the command itself, so it knows what that version knows.
# shellcheck shell=bash

_corewright() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
    local commands command=${COMP_WORDS[1]} help choices files=
    if [[ $before == = ]]; then # bash splits `--engine=jit` into three words
        before=${COMP_WORDS[COMP_CWORD - 2]}
    elif [[ $word == = ]]; then
        word=
    fi
    commands=$("$program" --help | sed -En 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')
    ((COMP_CWORD > 2)) && grep -qxF -- "$command ${COMP_WORDS[2]}" <<<"$commands" &&
        command+=" ${COMP_WORDS[2]}"
    # shellcheck disable=SC2086
    help=$("$program" $command --help 2>/dev/null)
    if ((COMP_CWORD == 1)); then
        choices=$(cut -d' ' -f1 <<<"$commands" | uniq)
    elif [[ $before == -t || $before == --target ]]; then
        choices=$("$program" targets | cut -d' ' -f1)
        files='!*.isa'
    elif [[ $before == -f || $before == --format ]]; then
        choices=$("$program" build --help | sed '1,/^Formats:/d')
    elif [[ $word == -* ]]; then
        choices=$(grep -Eo '^ +(-[^ ]+ )+' <<<"$help" | tr -d ,)
    elif [[ $before == -* ]]; then
        choices=$(awk -v name="$before" '$1 == name && $2 ~ /^[a-z0-9|]+$/ && gsub(/\|/, " ", $2) { print $2 }' <<<"$help")
    elif ((COMP_CWORD == 2)); then
        choices=$(awk -v first="$command" '$1 == first { print $2 }' <<<"$commands")
        [[ $command == jv ]] && files='!*.jv'
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$choices" -- "$word"
        [[ -z $files ]] || compgen -f -X "$files" -- "$word"
    )
}

complete -o default -F _corewright corewright
