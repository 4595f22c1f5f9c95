#compdef corewright
# Completion for corewright. It asks the command itself, so it knows what that version knows.

if ((CURRENT == 2)); then
    compadd -- ${(u)${(f)"$($words[1] --help | sed -En 's/^  ([a-z]+) .*/\1/p')"}}
elif [[ $words[CURRENT-1] == (-t|--target) ]]; then
    compadd -- ${(f)"$($words[1] targets | cut -d' ' -f1)"}
    _files -g '*.isa'
elif [[ $PREFIX == -* ]]; then
    compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -Eo '^ +(-[^ ]+ )+' | tr -d ,)
else
    _files
fi
