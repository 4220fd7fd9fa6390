# Completion for anyprof in bash 3.2 and later. Options and formats are read from --help.

# _anyprof_offer COMPGEN-ARGUMENT...: adds what matches $value, behind $lead.
_anyprof_offer() {
    local match
    while IFS= read -r match; do
        COMPREPLY+=("$lead$match")
    done < <(compgen "$@" -- "$value")
}

# Offers the values of the option that a line of the help describes. Offering nothing leaves bash
# to complete file names.
_anyprof_offer_values() {
    case $1 in
    *--format=*) _anyprof_offer -W "$(sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")" ;;
    *--by=*) _anyprof_offer -W 'function line file module process thread' ;;
    *--sort=*) _anyprof_offer -W 'self total' ;;
    *--metric=*) _anyprof_offer -W "cpu wait runnable wall" ;; # Events are metrics too.
    *--with=*) _anyprof_offer -W "preload perf sample xctrace" ;;
    *--demangle\[*) _anyprof_offer -W 'auto none gnu-v3 java gnat dlang rust' ;;
    *--file-format=*) _anyprof_offer -W 'auto magic bsd 4.4bsd' ;;
    *--inlined-line=*) _anyprof_offer -W 'innermost own outermost' ;;
    *--trials=*) _anyprof_offer -W 'operand process' ;;
    *=DIR* | *=FOLDER*)
        compopt -o filenames 2>/dev/null
        _anyprof_offer -d
        ;;
    *=FILE* | *=MAP*) return ;;
    esac
    compopt +o default 2>/dev/null
}

# Prints the line of the help for an option, as in "-o" or "--output".
_anyprof_line() {
    local line
    while IFS= read -r line; do
        case " $line " in *" $1"[,=\ []*) echo "$line" && return ;; esac
    done <<<"$options"
}

# Whether the option takes the next word as its value.
_anyprof_takes_value() {
    [[ $1 == -* && $(_anyprof_line "$1") =~ [a-zA-Z][=\ ][A-Z] ]]
}

# Fills $words up to the cursor, joining again what bash has split at "=".
_anyprof_join_words() {
    local i
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if [[ $i -gt 1 && (${COMP_WORDS[i]} == = ||
            (${COMP_WORDS[i - 1]} == = && ${COMP_LINE:0:COMP_POINT} != *"= ${COMP_WORDS[i]}"*)) ]]; then
            words[${#words[@]} - 1]+=${COMP_WORDS[i]}
        else
            words+=("${COMP_WORDS[i]}")
        fi
    done
}

# Succeeds, and completes, if the cursor is at or beyond the command that "record" runs.
_anyprof_recorded_command() {
    local i
    for ((i = 2; i < last; i++)); do
        if [[ ${words[i]} == -- ]]; then
            ((++i))
            break
        fi
        [[ ${words[i]} == -* ]] || break
        _anyprof_takes_value "${words[i]}" && ((++i))
    done
    ((i <= last)) || return 1
    [[ $i -lt $last || $value != -* ]] || return 1
    [[ $i -eq $last && $value != */* ]] && _anyprof_offer -c
    return 0
}

_anyprof() {
    local words=() command='' lead='' value last help options
    COMPREPLY=()
    _anyprof_join_words
    last=$((${#words[@]} - 1))
    value=${words[last]}
    [[ $1 != *gprof && $last -gt 1 && (${words[1]} == diff || ${words[1]} == record) ]] && command=${words[1]}
    help=$("${1/#\~\//$HOME/}" ${command:+"$command"} --help 2>/dev/null)
    options=$(sed -n 's/^ \{2,6\}\(-[^ ]*\( [^ ][^ ]*\)\{0,1\}\).*/\1/p' <<<"$help")

    if [[ $command == record ]] && _anyprof_recorded_command; then
        return
    elif [[ $value == --*=* ]]; then
        [[ $COMP_WORDBREAKS == *=* ]] || lead=${value%%=*}=
        value=${value#*=}
        _anyprof_offer_values "$(_anyprof_line "${words[last]%%=*}")"
    elif _anyprof_takes_value "${words[last - 1]}"; then
        _anyprof_offer_values "$(_anyprof_line "${words[last - 1]}")"
    elif [[ $value == -* ]]; then
        _anyprof_offer -W "$(grep -oE -- '(^-[a-zA-Z]|--[a-z-]+=?)' <<<"$options")"
        [[ ${COMPREPLY[*]} == *= && ${#COMPREPLY[@]} -eq 1 ]] && compopt -o nospace 2>/dev/null
    elif [[ $1 != *gprof && $last -eq 1 ]]; then
        _anyprof_offer -W 'diff record'
        if [[ ${#COMPREPLY[@]} -gt 0 ]]; then
            compopt -o filenames 2>/dev/null
            _anyprof_offer -f
        fi
    fi
    return 0
}

complete -o default -F _anyprof anyprof
if [[ $(type -P gprof) -ef $(type -P anyprof) ]]; then
    complete -o default -F _anyprof gprof
else
    # If it was loaded for another gprof, failing sends bash-completion on to that one's file.
    [[ ${BASH_SOURCE[0]} != */gprof ]]
fi
