#compdef corewright
# Completion for corewright. It asks the command itself, so it knows what that version knows.

local program=${(Q)words[1]} before=$words[CURRENT-1]
local -a commands command choices
commands=(${(f)"$($program --help | sed -En 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p')"})
command=($words[2])
((CURRENT > 3 && ${commands[(Ie)$words[2] $words[3]]})) && command+=($words[3])
compset -P '--[a-z-]##=' && before=${IPREFIX%=}

if ((CURRENT == 2)); then
    compadd -- ${(u)commands%% *}
elif [[ $before == (-t|--target) ]]; then
    compadd -- ${(f)"$($program targets | cut -d' ' -f1)"}
    _files -g '*.isa'
elif [[ $before == (-f|--format) ]]; then
    compadd -- $($program build --help | sed '1,/^Formats:/d')
elif [[ $PREFIX == -* ]]; then
    compadd -- $($program $command --help 2>/dev/null | grep -Eo '^ +(-[^ ]+ )+' | tr -d ,)
else
    if [[ $before == -* ]]; then
        choices=($($program $command --help 2>/dev/null |
            awk -v name=$before '$1 == name && $2 ~ /^[a-z0-9|]+$/ && gsub(/\|/, " ", $2) { print $2 }'))
    elif ((CURRENT == 3)); then
        choices=(${${(M)commands:#$command *}#* })
    fi
    compadd -- $choices
    [[ $#choices == 0 || $command == jv ]] && _files
fi
