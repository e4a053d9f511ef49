eval "$(blockgauge completions bash)"
