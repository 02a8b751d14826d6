# shellcheck shell=bash
# bash completion for bcresolve and bcresolve-ls.

_bcresolve_options() {
  local search='--help --device-lib-path --rocm-path --sysroot --llvm'
  local shared="$search --language --wave --code-object-version --asan --daz --no-daz --finite-only
    --unsafe-math --fast-math --correctly-rounded-sqrt --no-correctly-rounded-sqrt --explain --json
    --strict --color"
  case $1 in
    '') echo --help --version ;;
    bcresolve-ls) echo "$shared --target --for --installs --version" ;;
    ls) echo "$shared --target --for --installs" ;;
    link) echo "$shared --target --output -S" ;;
    compile) echo "$shared --target --output -O0 -O1 -O2 -O3 --timeout" ;;
    verify) echo "$shared --target --require-gpu --hip-library --timeout" ;;
    doctor) echo "$shared --require-gpu --hip-library --timeout" ;;
    env) echo "$shared --target" ;;
    run) echo "$search" ;;
  esac
}

# The processors that the machine's installs have files for.
_bcresolve_targets() {
  "${1/%bcresolve/bcresolve-ls}" --installs --json 2>/dev/null | grep -oE '"gfx[0-9a-z-]+"' | tr -d '"'
}

_bcresolve() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' choices index
  if [[ $1 == *bcresolve-ls ]]; then
    command=bcresolve-ls
  elif ((COMP_CWORD > 1)); then
    command=${COMP_WORDS[1]}
  fi

  # bash makes a word of the "=" in --wave=32.
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  # An empty reply leaves it to bash, which completes file names.
  COMPREPLY=()
  for ((index = 2; index < COMP_CWORD; ++index)); do
    [[ $command == run && ${COMP_WORDS[index]} == -- ]] || continue
    ((index + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    return 0
  done

  case $previous in
    --device-lib-path | --rocm-path | --sysroot | --for | --hip-library | -o | --output) return 0 ;;
    --llvm | --timeout) return 0 ;;
    --language) choices='hip opencl openmp' ;;
    --wave) choices='32 64' ;;
    --code-object-version) choices='4 5 6' ;;
    --color) choices='auto always never' ;;
    -t | --target) choices=$(_bcresolve_targets "$1") ;;
    *)
      case $command,$current in
        *,-*) choices=$(_bcresolve_options "$command") ;;
        ,*) choices='ls link compile verify doctor env run' ;;
        bcresolve-ls,* | ls,* | verify,* | env,*) choices=$(_bcresolve_targets "$1") ;;
        *) return 0 ;;
      esac
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _bcresolve bcresolve bcresolve-ls
