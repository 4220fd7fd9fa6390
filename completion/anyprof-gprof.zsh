#compdef gprof
# Completion in zsh for the link named gprof. Another gprof keeps zsh's own.

local program=${~${(Q)words[1]}}
if [[ ${${commands[$program]:-$program}:A:t} == anyprof ]]; then
    _anyprof "$@"
else
    _gprof "$@"
fi
