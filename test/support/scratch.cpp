#include "scratch.h"

#include "parts.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace bcresolve::test {

namespace fs = std::filesystem;

Scratch::Scratch() : root_(fs::canonical(fs::temp_directory_path()) / "bcresolve-test-XXXXXX") {
  if (!mkdtemp(root_.data()))
    throw std::system_error(errno, std::generic_category(), root_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

bool Scratch::has(const std::string &relative) const {
  return fs::exists(fs::symlink_status(path(relative)));
}

std::string Scratch::prepare(const std::string &relative) const {
  remove(relative);
  fs::create_directories(fs::path(path(relative)).parent_path());
  return path(relative);
}

std::string Scratch::makeFolder(const std::string &relative) const {
  fs::create_directories(path(relative));
  return path(relative);
}

std::string Scratch::write(const std::string &relative, const std::string &contents) const {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(prepare(relative), std::ios::binary);
  file << contents << std::flush;
  return path(relative);
}

std::string Scratch::writeProgram(const std::string &relative, const std::string &contents) const {
  fs::permissions(write(relative, contents), fs::perms::owner_exec, fs::perm_options::add);
  return path(relative);
}

std::string Scratch::link(const std::string &relative, const std::string &target) const {
  fs::create_symlink(target, prepare(relative));
  return path(relative);
}

std::string Scratch::addLibraries(const std::string &relative, const std::string &release) const {
  for (const fs::directory_entry &entry : fs::directory_iterator(deviceLibraries(release)))
    if (entry.path().extension() == ".bc")
      fs::copy_file(entry, prepare(fs::path(relative) / entry.path().filename()));
  return path(relative);
}

void Scratch::remove(const std::string &relative) const {
  fs::remove_all(path(relative));
}

Variables Scratch::variables(Variables extra) const {
  extra.insert({{"BCRESOLVE_SYSROOT", root_},
                {"HOME", root_},
                {"PATH", "/usr/bin:/bin"},
                {"BCRESOLVE_BUILT_IN", "0"}});
  return extra;
}

Outcome Scratch::bcresolve(const Words &arguments, const Variables &extra,
                           const std::string &stdinText) const {
  return run(Words{builtCommand("bcresolve")} + arguments, variables(extra), stdinText, root_);
}

std::string readFile(const std::string &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

} // namespace bcresolve::test
