# Completion for bash, with bash-completion. The program says what may come next.
_shipdiff()
{
    local cur prev words cword
    _init_completion -n =: || return
    local -a typed=("${words[@]:1:cword-1}")
    if [[ $cur == --*=* ]]; then
        typed+=("${cur%%=*}=")
        cur=${cur#*=}
    fi

    local word meaning
    while IFS=$'\t' read -r word meaning; do
        if [[ $word == / ]]; then
            _filedir
        elif [[ $word == "$cur"* ]]; then
            COMPREPLY+=("$word")
        fi
    done < <("${1/#\~/$HOME}" --complete "${typed[@]}" "$cur")
    __ltrim_colon_completions "$cur"
} && complete -F _shipdiff shipdiff
