#compdef bcresolve bcresolve-ls
# The commands themselves list their options.

# The processors that the machine's installs have files for.
_bcresolve_targets() {
  local -a targets=($(bcresolve-ls --installs --json 2>/dev/null | grep -oE '"gfx[0-9a-z-]+"'))
  compadd "$@" -- ${(Q)targets}
}

local program=$words[1] word value help action
local -a command specifications commands
if [[ $service == bcresolve ]] && ((CURRENT > 2)); then
  shift words
  ((CURRENT--))
  command=($words[1])
fi

$program $command --complete 2>/dev/null | while IFS=$'\t' read -r word value help; do
  help=${help//[:\"\`\[\]]/}
  case $value in
    TARGET) action=_bcresolve_targets ;;
    DIR) action=_directories ;;
    MAJOR | SECONDS) action= ;;
    *\|*) action="(${value//\|/ })" ;;
    *) action=_files ;;
  esac
  case $word,$value in
    *,COMMAND) commands+=("$word\\:\"$help\"") ;;
    \*,PROGRAM) specifications+=('(-):program:_command_names -e' '*::argument:_normal') ;;
    \*,*) specifications+=("*:${value:l}:$action") ;;
    *,-) specifications+=("${word}[$help]") ;;
    --*) specifications+=("*$word=[$help]:value:$action") ;;
    *) specifications+=("*$word+[$help]:value:$action") ;;
  esac
done
(($#commands == 0)) || specifications+=(":command:(($commands))")
_arguments -S $specifications
