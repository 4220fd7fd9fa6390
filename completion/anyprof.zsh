#compdef anyprof
# Completion for anyprof in zsh. Options, formats and their descriptions are read from --help.

setopt localoptions extendedglob
local program=${~${(Q)words[1]}} subcommand help line letter name value action description
local -a specs formats match mbegin mend

if (( CURRENT > 2 )) && [[ $program != *gprof && $words[2] == (diff|record) ]]; then
    subcommand=$words[2]
    shift words
    (( CURRENT-- ))
fi
help=$(_call_program options ${(q)program} $subcommand --help 2>/dev/null)
# A long option has its description on the next line.
help=${help//$'\n' (#c20,)/  }

for line in ${(f)${${(M)help%$'\n'Formats:*}#*:}%%$'\n\n'*}; do
    [[ $line == (#b)'  '([a-z]##)' '##(*) ]] && formats+=("$match[1]:$match[2]")
done

for line in ${(f)help}; do
    [[ $line == (#b)' '##(-[a-zA-Z]|)(', '|)(--[a-z-]##|)([=\ ][A-Z][^ ]#|'[='[^ ]##|)'  '##(*) ]] ||
        continue
    letter=$match[1] name=$match[3] value=$match[4]
    description="[${match[5]//(#m)[\]\[:\\]/\\$MATCH}]"
    case $name$value in
    --format=*) action='{_describe format formats}' ;;
    --by=*) action='(function line file module process thread)' ;;
    --sort=*) action='(self total)' ;;
    --metric=*) action="(cpu wait runnable wall)" ;; # Events are metrics too.
    --with=*) action="(preload perf sample xctrace)" ;;
    --demangle\[*) action='(auto none gnu-v3 java gnat dlang rust)' ;;
    --file-format=*) action='(auto magic bsd 4.4bsd)' ;;
    --inlined-line=*) action='(innermost own outermost)' ;;
    --trials=*) action='(operand process)' ;;
    *=(DIR|FOLDER)*) action='_files -/' ;;
    *=(FILE|MAP)) action=_files ;;
    *) action=' ' ;;
    esac
    action=":${(L)${value#(\[|)?}%\]}:$action"
    case $value in
    '') specs+=(${letter:+"*$letter$description"} ${name:+"*$name$description"}) ;;
    \[*) specs+=(${letter:+"*$letter-$description:$action"} ${name:+"*$name=-$description:$action"}) ;;
    *) specs+=(${letter:+"*$letter+$description$action"} ${name:+"*$name=$description$action"}) ;;
    esac
done

case $subcommand in
record) _arguments -s -S -A '-*' : $specs '*:::command:_normal' ;;
diff) _arguments -s -S : $specs '*:file:_files' ;;
*)
    if (( CURRENT == 2 )) && [[ $program != *gprof && $PREFIX != -* ]]; then
        _alternative 'files:file:_files' \
            'commands:command:((diff\:"compare two profiles" record\:"profile a command"))'
    else
        _arguments -s -S : $specs '*:file:_files'
    fi
    ;;
esac
