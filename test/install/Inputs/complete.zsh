# complete.zsh SETUP LINE...: prints each line as an interactive zsh completes it, after it has run SETUP.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "autoload -U compinit; $1"
zpty -w shell 'show() { print -r -- "<$BUFFER>" >>completed; BUFFER= }; zle -N show; bindkey "^T" show; print ready-$?'
zpty -r shell output '*ready-0*'
shift
: >completed
for line; do zpty -wn shell "$line"$'\t\C-t'; done
zpty -w shell exit
while zpty -r shell output; do :; done
cat completed
