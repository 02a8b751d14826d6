# Takes the project's place in a wheel build, and installs from a finished build folder instead of
# compiling everything again.
cmake_minimum_required(VERSION 3.25)
project(prebuilt NONE)

add_custom_target(bcresolve-wheel-files)
install(SCRIPT "${FINISHED_BUILD}/cmake_install.cmake" COMPONENT wheel)
