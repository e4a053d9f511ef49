blockgauge completions fish | source
