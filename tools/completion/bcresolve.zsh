#compdef bcresolve bcresolve-ls

# The processors that the machine's installs have files for.
_bcresolve_targets() {
  local -a targets=($(bcresolve-ls --installs --json 2>/dev/null | grep -oE '"gfx[0-9a-z-]+"'))
  compadd "$@" -- ${(Q)targets}
}

local -a help=({-h,--help}'[print the options]')
local -a version=('--version[print the version]')
local -a search=(
  $help
  '--device-lib-path=[use this bitcode folder and no other]:folder:_directories'
  '--rocm-path=[use this ROCm and no other]:folder:_directories'
  '--sysroot=[prefix for /opt, /usr, /sys and /dev]:folder:_directories'
  '--llvm=[the LLVM that will read the files]:major version:'
)
local -a shared=(
  $search
  '--language=[set libraries and defaults as clang does]:language:(hip opencl openmp)'
  '--wave=[wave size]:size:(32 64)'
  '--code-object-version=[code object version]:version:(4 5 6)'
  '--asan[link the runtime of AddressSanitizer]'
  '--daz[flush f32 denormals to zero]'
  '--no-daz[keep f32 denormals]'
  '--finite-only[assume that there is no infinity or NaN]'
  '--unsafe-math[trade accuracy for speed]'
  '--fast-math[finite-only and unsafe maths]'
  '--correctly-rounded-sqrt[round f32 square roots correctly]'
  '--no-correctly-rounded-sqrt[allow a faster f32 square root]'
  '--explain[show each step of the search, and why each file]'
  '--json[write results and errors as JSON]'
  '--strict[fail on any warning]'
  '--color=[when to use colour]:when:(auto always never)'
)
local -a target=('*'{-t+,--target=}'[target ID]:target:_bcresolve_targets')
local -a targets=($target '*:target:_bcresolve_targets')
local -a list=(
  $targets
  '(--installs)--for=[list only what this module needs]:module:_files -g "*.(bc|ll)"'
  '(--for)--installs[list every install with its verdict]'
)
local -a build=(
  $target
  {-o+,--output=}'[the file to write]:file:_files'
  ':module:_files -g "*.(bc|ll)"'
)
local -a timeout=('--timeout=[time limit]:seconds:')
local -a launch=(
  $timeout
  '--require-gpu[fail unless a kernel ran on a GPU]'
  '--hip-library=[the libamdhip64.so to launch with]:library:_files'
)

if [[ $service == bcresolve-ls ]]; then
  _arguments $shared $list $version
  return
fi

if ((CURRENT == 2)); then
  _arguments $help $version ':command:((
    ls\:"list the files that a target needs"
    link\:"link what a module uses of the libraries"
    compile\:"link a module and make a code object of it"
    verify\:"link, compile, inspect and run a test kernel"
    doctor\:"check this machine, and say what to fix"
    env\:"print shell lines that point other tools at the install"
    run\:"run a program that cannot find its bitcode"))'
  return
fi

shift words
((CURRENT--))
case $words[1] in
  ls) _arguments $shared $list ;;
  link) _arguments $shared $build '-S[write text, not bitcode]' ;;
  compile) _arguments $shared $build $timeout '-O-[optimisation level]:level:(0 1 2 3)' ;;
  verify) _arguments $shared $targets $launch ;;
  doctor) _arguments $shared $launch ;;
  env) _arguments $shared $targets ;;
  run) _arguments -S $search '(-):program:_command_names -e' '*::argument:_normal' ;;
esac
