# usage: zsh type-and-tab.zsh bash|zsh COMPLETIONS LINE
zmodload zsh/zpty
export TERM=dumb INPUTRC=/dev/null HISTFILE=/dev/null
if [[ $1 == bash ]]; then
	zpty shell bash --norc -i
	zpty -w shell "source ${(q)2}/pmustat.bash"
else
	zpty shell zsh -fi
	zpty -w shell "bindkey -e; fpath=(${(q)2} \$fpath); autoload compinit; compinit -uD"
fi
zpty -w shell 'echo REA""DY'
zpty -r shell seen '*READY*'
# Tab, then Ctrl-A: the finished line becomes the arguments of echo.
zpty -w shell "$3"$'\t\C-e >words; echo DO""NE\C-aecho '
zpty -r shell seen '*DONE*'
zpty -d shell
cat words
