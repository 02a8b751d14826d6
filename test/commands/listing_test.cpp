#include "testing.h"

using namespace bcresolve::test;

TEST_CASE("the list holds absolute paths from the install found") {
  const Scratch scratch;
  const std::string folder = scratch.addLibraries("opt/rocm/amdgcn/bitcode");
  const Outcome listed = scratch.bcresolve({"ls", "gfx90a"});
  REQUIRE(listed.status == 0);
  CHECK(listed.lines().at(1) == folder + "/ocml.bc");
  CHECK(listed.err.empty());
}
