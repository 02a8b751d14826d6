# shellcheck shell=bash
# bash completion for bcresolve and bcresolve-ls. The commands themselves list their options.

# The processors that the machine's installs have files for.
_bcresolve_targets() {
  "${1/%bcresolve/bcresolve-ls}" --installs --json 2>/dev/null | grep -oE '"gfx[0-9a-z-]+"' | tr -d '"'
}

_bcresolve() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=() choices='' index word value options='' commands='' operand='' wanted=-
  [[ $1 == *bcresolve-ls || $COMP_CWORD -le 1 || ${COMP_WORDS[1]} == help ]] ||
    command=("${COMP_WORDS[1]}")

  # bash makes a word of the "=" in --wave=32.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  # An empty reply leaves it to bash, which completes file names.
  COMPREPLY=()
  for ((index = 2; index < COMP_CWORD; ++index)); do
    [[ ${command[*]} == run && ${COMP_WORDS[index]} == -- ]] || continue
    ((index + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return 0
  done

  while IFS=$'\t' read -r word value _; do
    [[ $word == "$previous" && $word == -* ]] && wanted=$value
    case $word in
      -h | -t | -o) ;;
      -O) options+=' -O0 -O1 -O2 -O3' ;;
      -*) options+=" $word" ;;
      '*') operand=$value ;;
      *) commands+=" $word" ;;
    esac
  done < <("$1" "${command[@]}" --complete 2>/dev/null)

  case $wanted,$current,$operand in
    -,-*) choices=$options ;;
    TARGET,* | -,*,TARGET) choices=$(_bcresolve_targets "$1") ;;
    -,*) choices=$commands ;;
    *\|*,*,*) choices=${wanted//[,|]/ } ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _bcresolve bcresolve bcresolve-ls
