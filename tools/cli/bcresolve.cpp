#include "program.h"

int main(int argc, char **argv) {
  return bcresolve::cli::runProgram(bcresolve::cli::Program::Main, argc, argv);
}
