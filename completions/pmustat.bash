# Bash completion for pmustat. Names and options come from the program itself.
# shellcheck shell=bash

# Sets `words` to the line so far. Bash also splits at ':' and '=', which event names hold.
_pmustat_split() {
	local line=${COMP_LINE:0:COMP_POINT}
	read -ra words <<<"${line//[\"\']/}"
	[[ $line != *[[:space:]] ]] || words+=('')
}

# Prints the names of one kind, on the machine that the line describes.
_pmustat_names() {
	local i word machine=()
	for ((i = 2; i < ${#words[@]} - 1; i++)); do
		word=${words[i]}
		case $word in
		--machine | --sysroot | --catalog)
			((i == ${#words[@]} - 2)) || machine+=("$word" "${words[i + 1]/#\~/$HOME}")
			;;
		--machine=* | --sysroot=* | --catalog=*) machine+=("$word") ;;
		esac
	done
	"${words[0]/#\~/$HOME}" list --names "${machine[@]}" "$1" 2>/dev/null
}

_pmustat_help() {
	"${words[0]/#\~/$HOME}" "$@" --help 2>/dev/null
}

_pmustat_commands() {
	_pmustat_help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\{1,\}\) .*/\1/p'
}

_pmustat_options() {
	local command=("${words[1]}")
	[[ ${words[1]} != catalog || ${#words[@]} -lt 4 ]] || command+=("${words[2]}")
	_pmustat_help "${command[@]}" | sed -n 's/^ \{2,6\}\(-., \)\{0,1\}\(--[a-z][a-z0-9-]*\).*/\2/p'
}

# Offers the lines on stdin that start as the word does after its first $1 characters.
_pmustat_offer() {
	local kept=${word:0:$1} typed=${word:$1} name done_part=''
	[[ $word != *[:=]* ]] || done_part=${word%"${word##*["${COMP_WORDBREAKS//[^:=]/}" ]}"}
	while IFS= read -r name; do
		# A catalogue is other people's text: none of it may reach the line as shell syntax.
		[[ ${name,,} == "${typed,,}"* && $name != *[^[:alnum:]_.:/@+-]* ]] || continue
		name=$kept$name
		COMPREPLY+=("${name:${#done_part}}")
	done
}

# Gives false where the option's value is none that we can list.
_pmustat_value() {
	local option=$1 start=$2 list=$2
	[[ ${word:start} != *[,\{]* ]] || { list=${word%[,\{]*} && list=$((${#list} + 1)); }
	case $option in
	-e | --event) _pmustat_offer "$list" < <(_pmustat_names events) ;;
	-M | --metrics) _pmustat_offer "$list" < <(_pmustat_names groups; _pmustat_names metrics) ;;
	--machine)
		[[ $word != *+* ]] || { start=${word%+*} && start=$((${#start} + 1)); }
		_pmustat_offer "$start" < <(_pmustat_names machines)
		;;
	--format) _pmustat_offer "$start" < <(printf '%s\n' text json jsonl csv markdown html) ;;
	*) return 1 ;;
	esac
	compopt +o default 2>/dev/null || true
}

_pmustat_list_operand() {
	local kinds=(events metrics groups pmus machines tracepoints) kind
	for kind in "${kinds[@]}"; do
		[[ " ${words[*]:2:${#words[@]}-3} " != *" $kind "* ]] ||
			{ _pmustat_offer 0 < <(_pmustat_names "$kind"); return; }
	done
	_pmustat_offer 0 < <(printf '%s\n' "${kinds[@]}")
}

_pmustat() {
	local words word previous option
	_pmustat_split
	word=${words[-1]} previous=${words[-2]} option=${words[-1]%%=*}
	COMPREPLY=()
	if ((${#words[@]} == 2)) || [[ $previous == help ]]; then
		_pmustat_offer 0 < <(_pmustat_commands; printf '%s\n' --help --version)
	elif [[ $previous == -- ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
	elif [[ " ${words[*]:0:${#words[@]}-1} " == *" -- "* ]]; then
		return 0
	elif [[ $word == --*=* ]]; then
		_pmustat_value "$option" $((${#option} + 1)) || true
	elif _pmustat_value "$previous" 0 || [[ $previous == --sysroot || $previous == --catalog ]]; then
		return 0
	elif [[ $word == -* ]]; then
		_pmustat_offer 0 < <(_pmustat_options)
	elif [[ ${words[1]} == list ]]; then
		_pmustat_list_operand
	elif [[ $previous == catalog ]]; then
		_pmustat_offer 0 < <(printf '%s\n' import check list remove)
	fi
}

complete -o default -F _pmustat pmustat
