#compdef blockgauge
eval "$(blockgauge completions zsh)"
_blockgauge "$@"
