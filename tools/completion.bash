# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for rocectl, rocelab and roce-healthd. Every word comes from the program's own help.

# The filters of a help text.

_roce_flags()
{
	grep -oE '(^|[ [])--?[a-zA-Z][a-z0-9-]*' | tr -d ' ['
}

# _roce_rows [HEADING]: the indented rows that begin with a word, up to their description.
_roce_rows()
{
	sed -En "${1:+/^$1/,/^\$/} s/^  ([a-z][^ ]*( [^ ]+)*).*/\\1/p"
}

_roce_names()
{
	_roce_rows "$@" | cut -d' ' -f1
}

# _roce_values OPTION: its row without the placeholders, which are in capitals.
_roce_values()
{
	_roce_rows | awk -v option="$1" '$1 == option { print $2 }' | tr '|' '\n' | grep '^[a-z]'
}

# _roce_argument WORD: the placeholder that follows it.
_roce_argument()
{
	grep -oP -m1 "(^|[ [])\\Q$1\\E(, --[a-z]+)? \\K[A-Z]+\\b" | head -n 1
}

# _roce_offer WORDS...
_roce_offer()
{
	mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$*" -- "$cur")
}

# Set "plain" to the words before the cursor that are no flags or their values.
_roce_plain_words()
{
	local i

	plain=()
	for ((i = 1; i < cword; i++)); do
		if [[ ${words[i]} != -?* ]]; then
			plain+=("${words[i]}")
		elif [[ $(_roce_argument "${words[i]}" <<<"$help") ]]; then
			((i++))
		fi
	done
}

# Succeed if the cursor is at a flag or at its value.
_roce_flag()
{
	local argument=''

	[[ $prev != -?* ]] || argument=$(_roce_argument "$prev" <<<"$help")
	case $argument in
	FILE | TOPOLOGY) _filedir ;;
	DIR) _filedir -d ;;
	NETNS) _roce_offer "$(ip netns list 2>/dev/null | cut -d' ' -f1)" ;;
	'') [[ $cur == -* ]] && _roce_offer "$(_roce_flags <<<"$help")" ;;
	esac
}

_roce_devices()
{
	local i netns=() before=${cur%"${cur##*,}"}

	for ((i = 1; i < cword; i++)); do
		[[ ${words[i]} != @(-n|-netns|--netns) ]] || netns=(-n "${words[i + 1]}")
	done
	_roce_offer "$(ip "${netns[@]}" -br link 2>/dev/null |
		awk -F '[@ ]' -v before="$before" '{ print before $1 }')"
}

_roce_options()
{
	local row

	row=$(_roce_rows <<<"$help" | awk -v option="$prev" '$1 == option && NF > 1')
	if [[ $prev == queue ]]; then
		_roce_offer {0..7} all
	elif [[ $row ]]; then
		_roce_offer "$(_roce_values "$prev" <<<"$help")" default
	else
		_roce_offer "$(_roce_names OPTIONS <<<"$help")"
		[[ " ${plain[*]} " != *" queue "* ]] ||
			_roce_offer "$(_roce_names QUEUE-OPTIONS <<<"$help")"
	fi
}

_rocectl()
{
	local cur prev words cword help plain own verbs usage

	_init_completion -n =: || return
	help=$("$1" help 2>/dev/null)
	_roce_plain_words
	if ((!${#plain[@]})); then
		_roce_flag || _roce_offer "$(_roce_names <<<"$help")" help
		return
	fi

	own=$("$1" "${plain[0]}" help 2>/dev/null) || return
	help=$own$'\n\n'$(sed -n '/^FLAGS/,$p' <<<"$help")
	_roce_plain_words
	_roce_flag && return

	verbs=$(grep -oP "^(Usage:)? +rocectl ${plain[0]} \\K(?!dev )[a-z]+" <<<"$own" | sort -u)
	usage=$(grep -F -- "rocectl ${plain[0]}${verbs:+ ${plain[1]-}}" <<<"$own")
	if [[ $prev == dev ]]; then
		_roce_devices
	elif [[ $verbs && ${#plain[@]} == 1 ]]; then
		_roce_offer "$verbs" help
	elif [[ $usage == *"dev DEV"* && " ${plain[*]} " != *" dev "* && $prev != queue ]]; then
		_roce_offer dev
	elif [[ $usage == *"[queue N]"* && $prev == queue ]]; then
		_roce_offer {0..7}
	elif [[ $usage == *"[queue N]"* && " ${plain[*]} " != *" queue "* ]]; then
		_roce_offer queue
	elif [[ $usage == *OPTIONS* ]]; then
		help=$own _roce_options
	elif [[ $verbs && $usage == *FILE* ]]; then
		_filedir
	fi
}

# A scenario's parameters, and the options of ports and switches.
_rocelab_keys()
{
	"$1" list | sed -n "/^${plain[1]//[^a-z0-9-]/}\$/,/^\$/ s/^  Parameters://p" |
		grep -oE '[a-z0-9_]+='
	{ rocectl port help && rocectl switch help; } | _roce_names OPTIONS |
		sed '/^role$/d; s/^queue$/&./; t; s/$/=/'
	[[ $cur != queue.*.* ]] ||
		rocectl port help | _roce_names QUEUE-OPTIONS | awk -v q="${cur%.*}" '{ print q "." $1 "=" }'
} 2>/dev/null

_rocelab()
{
	local cur prev words cword help plain

	_init_completion -n =: || return
	help=$("$1" --help 2>/dev/null)
	_roce_plain_words
	if [[ $prev == @(--set|--sweep) ]]; then
		_roce_offer "$(PATH=$PATH:/usr/local/sbin:/usr/sbin _rocelab_keys "$1")"
		compopt -o nospace 2>/dev/null
		return
	fi
	_roce_flag && return

	case ${#plain[@]}:${plain[0]-} in
	0:) _roce_offer "$(grep -oP '^(Usage:)? +rocelab \K.*' <<<"$help" | grep -oP '(^|[{ ])\K[a-z]+\b')" ;;
	1:run | 1:check | 1:up) _roce_offer "$("$1" list 2>/dev/null | grep '^[a-z]')" && _filedir 'y?(a)ml' ;;
	1:fault) _roce_offer "link-down pause-storm slow-receiver lost-cnps clear" ;;
	*:run | *:check | *:compare | *:report | *:mpirun) _filedir ;;
	esac
}

_roce_healthd()
{
	local cur prev words cword help plain

	_init_completion || return
	help=$("$1" --help 2>/dev/null)
	_roce_plain_words
	_roce_flag || ((${#plain[@]})) || _roce_offer "$(_roce_names <<<"$help")"
}

complete -F _rocectl rocectl
complete -F _rocelab rocelab
complete -F _roce_healthd roce-healthd
