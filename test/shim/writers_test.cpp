// Real tools that write, with and without the shim: the disk and the exit status must be the same.
#include "machine.h"

#include <filesystem>
#include <random>

using namespace bcresolve::test;
namespace fs = std::filesystem;

namespace {

/// Each entry's path, with its contents, its link's target, or "folder".
std::map<std::string, std::string> snapshot(const std::string &folder) {
  std::map<std::string, std::string> entries;
  if (fs::exists(folder))
    for (const auto &entry : fs::recursive_directory_iterator(folder))
      entries[entry.path()] =
          entry.is_symlink()     ? "-> " + fs::read_symlink(entry).string()
          : entry.is_directory() ? "folder"
                                 : std::to_string(std::hash<std::string>()(readFile(entry.path())));
  return entries;
}

enum class Place { NoRoot, RootWithoutFolder, EmptyFolder, FolderLackingFile };

/// A machine whose folder "work" has a ROCm root, $ROOT, in some state of decay. $DIR is its
/// bitcode folder, and $FILE is a library that is not there and that the shim shows.
class Workshop : public Machine {
public:
  explicit Workshop(Place place) : Machine({"6.4.3"}), place_(place) {
    write("in/ocml.bc", "new ocml");
    write("in/hc.bc", "new hc");
    write("in/hip.c", "int f(void) { return 1; }\n");
    write("in/hip.ll", "define i32 @f() {\n  ret i32 1\n}\n");
    write("in/tree/amdgcn/bitcode/hc.bc", "new hc");
    write("in/Makefile", "all: ; mkdir -p $(DIR) && cp $(IN)/hc.bc $(FILE)\n");
    write("in/build.ninja", "rule cc\n  command = clang-19 -c -emit-llvm $$IN/hip.c -o $out\n"
                            "build ocml.bc: cc\n");
    write("in/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\n"
                               "install(FILES hc.bc DESTINATION amdgcn/bitcode)\n");
    REQUIRE(shell("cd $IN && tar cf new.tar ocml.bc hc.bc && cmake -E tar cf new.zip --format=zip "
                  "hc.bc && cmake -S . -B build",
                  false) == 0);
    reset();
    REQUIRE(probe(asCompiler() + Words{"access", variables_.at("FILE")}) == Words{"0"});
    served_ = served();
  }

  struct Result {
    int status;
    std::map<std::string, std::string> disk;
  };

  Result attempt(const std::string &script, bool underShim) const {
    reset();
    const int status = shell(script, underShim);
    CHECK(served() == served_);
    return {status, snapshot(path("work"))};
  }

private:
  void reset() const {
    remove("work");
    makeFolder("work");
    if (place_ == Place::RootWithoutFolder)
      makeFolder("work/rocm-5.4.0");
    else if (place_ == Place::EmptyFolder)
      makeFolder(folder);
    else if (place_ == Place::FolderLackingFile)
      link(std::string(folder) + "/ockl.bc", path(folderOf("6.4.3") + "/ockl.bc"));
  }

  std::map<std::string, std::string> served() const {
    auto entries = snapshot(path(".cache/bcresolve"));
    entries.merge(snapshot(path("opt")));
    return entries;
  }

  int shell(const std::string &script, bool underShim) const {
    const Words command = {"/bin/sh", "-c", script};
    return (underShim ? shimmed(command, variables_) : alone(command, variables_)).status;
  }

  static constexpr const char *folder = "work/rocm-5.4.0/amdgcn/bitcode";
  const Place place_;
  const Variables variables_ = {{"IN", path("in")},
                                {"ROOT", path("work/rocm-5.4.0")},
                                {"DIR", path(folder)},
                                {"FILE", path(folder) + "/hc.bc"},
                                {"PATH", "/usr/bin:/bin"}};
  std::map<std::string, std::string> served_;
};

void checkUndisturbed(const Workshop &workshop, const Words &scripts) {
  for (const std::string &script : scripts) {
    CAPTURE(script);
    const auto expected = workshop.attempt(script, false);
    // The shell's status for a tool that is not installed.
    REQUIRE(expected.status != 127);
    const auto result = workshop.attempt(script, true);
    CHECK(result.status == expected.status);
    CHECK(result.disk == expected.disk);
  }
}

} // namespace

TEST_CASE("tools that write into a ROCm root do the same under the shim", "[slow]") {
  const Place place = GENERATE(Place::NoRoot, Place::RootWithoutFolder, Place::EmptyFolder,
                               Place::FolderLackingFile);
  CAPTURE(place);
  checkUndisturbed(Workshop(place), {"clang-19 -c -emit-llvm $IN/hip.c -o $FILE",
                                     "llvm-link-19 $IN/hip.ll -o $FILE",
                                     "gcc -c $IN/hip.c -o $FILE",
                                     "tar xf $IN/new.tar -C $DIR",
                                     "tar -C $DIR -xf $IN/new.tar",
                                     "tar --directory=$DIR --skip-old-files -xf $IN/new.tar",
                                     "cp $IN/hc.bc $FILE",
                                     "cp -n $IN/hc.bc $FILE",
                                     "cp -u $IN/hc.bc $DIR/",
                                     "cp -n -t $DIR $IN/hc.bc",
                                     "cp -rn $IN/tree/. $ROOT",
                                     "cp $IN/hc.bc x && mv -n x $FILE",
                                     "ln -s $IN/hc.bc $FILE",
                                     "install -D $IN/hc.bc $FILE",
                                     "install -d $DIR",
                                     "mkdir -p $DIR",
                                     "touch $FILE",
                                     "dd if=$IN/hc.bc of=$FILE",
                                     "echo new | tee -a $FILE",
                                     "cd $DIR && cmake -E tar xf $IN/new.zip",
                                     "cmake -E make_directory $DIR",
                                     "cmake -E copy_if_different $IN/hc.bc $FILE",
                                     "cmake -E copy_directory $IN/tree $ROOT",
                                     "cmake --install $IN/build --prefix $ROOT",
                                     "make -f $IN/Makefile",
                                     "ar rcD $DIR/new.a $IN/hip.c",
                                     "rm -rf $DIR",
                                     "chmod -R 0700 $DIR"});
}

TEST_CASE("a compiler writes its output under the shim, whatever the name", "[slow]") {
  checkUndisturbed(
      Workshop(Place::NoRoot),
      {"clang-15 -c -emit-llvm $IN/hip.c", "clang-19 -c -emit-llvm $IN/hip.c",
       "clang-22 -c -emit-llvm $IN/hip.c", "clang-19 -c -emit-llvm -fno-integrated-cc1 $IN/hip.c",
       "clang-19 -c -save-temps $IN/hip.c",
       "echo '-o ocml.bc' > flags && clang-22 -c -emit-llvm @flags $IN/hip.c",
       "echo no > hip.c && clang-19 -c -emit-llvm hip.c",
       "D=out/amdgcn/bitcode; mkdir -p $D && cd $D && clang-19 -c -emit-llvm $IN/hip.c",
       "llvm-link-22 $IN/hip.ll -o=opencl.bc", "ninja -f $IN/build.ninja && rm .ninja_log",
       "llc-22 -filetype=obj $IN/hip.ll -o ockl.bc"});
}

TEST_CASE("a look before a write gets the truth") {
  checkUndisturbed(Workshop(Place::NoRoot),
                   {"test -d $DIR || mkdir -p $DIR", "cmake -E make_directory $DIR $ROOT/other",
                    "printf '%s: ; mkdir -p $(DIR) && touch $@' $FILE | make -f -",
                    "echo \"file(MAKE_DIRECTORY $DIR)\" > ../in/s.cmake && cmake -P ../in/s.cmake",
                    "[ -e $FILE ] || { mkdir -p $DIR; cp $IN/hc.bc $DIR; }",
                    "mkdir -p $DIR && llvm-ar-19 rcD $FILE $IN/hip.c"});
}

TEST_CASE("random file operations leave the same tree with the shim as without", "[slow]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  std::mt19937 random(seed);
  const auto pick = [&](const Words &choices) { return choices[random() % choices.size()]; };
  const auto file = [&] {
    return pick({"$DIR/", "$ROOT/lib/", "", "libs/", "$PWD/libs/"}) + pick({"ocml.bc", "hc.bc"});
  };
  const auto python = [&](const std::string &code) {
    return "python3 -c 'import ctypes, os, shutil, sys; a, b = sys.argv[1:]; " +
           pick({"", "ctypes.CDLL(\"libLLVM.so.19.1\"); "}) + code + "' $a $b";
  };
  // Too new for LLVM 19, which is given a translation when it compiles.
  std::string script = "mkdir libs; cp " + deviceLibraries("10.1") + "/*.bc libs\n";
  for (unsigned step = 0; step < 16; ++step) {
    script += "a=" + file();
    script += "; b=" + file() + "; ";
    script +=
        pick({"[ -e $b ] || { mkdir -p $(dirname $b); echo $a > $b; }",
              "test -d $DIR || mkdir -p $DIR", "cp $a $b", "cp -n $a $b", "mv $a $b", "rm -f $a",
              "cp -r libs/. $DIR", "ls $DIR > listing",
              "printf '%s: ; mkdir -p $(@D) && echo made > $@' $b | make -sf -",
              "tar cf - -C libs ocml.bc | tar xkf - -C $DIR", "tar cf - $a | tar xOf - >> gathered",
              "llvm-ar-19 qcSD all.a $a", python("os.path.exists(a) and shutil.copy(a, b)"),
              python("os.path.isfile(a) and shutil.move(a, b)"),
              python("os.path.exists(b) or open(b, \"w\").write(\"new\")")}) +
        "; echo $? >> statuses\n";
  }
  checkUndisturbed(Workshop(static_cast<Place>(seed % 3)), {script});
}

TEST_CASE("anyone can read a library at one of ROCm's own paths, and ar can still write there") {
  const Workshop workshop(Place::EmptyFolder);
  CHECK(workshop.attempt("cat $FILE", false).status == 1);
  CHECK(workshop.attempt("cat $FILE", true).status == 0);
  checkUndisturbed(workshop, {"ar rcD $FILE $IN/hip.c"});
}

TEST_CASE("neither a folder's descriptor nor a resolved path leads a write to what is served") {
  const Machine machine({"6.4.3"});
  const Words reading = {"open", staleFolder + "/hc.bc", "open", staleFolder + "/ocml.bc"};
  const Words sizes = machine.probe(reading);
  const auto cache = snapshot(machine.path(".cache"));
  CHECK(machine.probe(asCompiler() + Words{"create-in-opened", staleFolder, "create-in-listed",
                                           staleFolder, "truncate-resolved",
                                           staleFolder + "/ocml.bc", "truncate-resolved",
                                           staleFolder + "/hc.bc"}) == Words(4, notFound));
  CHECK(snapshot(machine.path(".cache")) == cache);
  CHECK(machine.probe(reading) == sizes);
}

TEST_CASE("a cache that was filled and is now read-only still serves a listing") {
  const Machine machine({"6.4.3"});
  const Words listing =
      withoutPrivileges(Words{probeProgram()} + asCompiler() + Words{"opendir", staleFolder});
  const int entries = std::stoi(machine.shimmed(listing).out);
  REQUIRE(machine.alone({"/bin/chmod", "-R", "a-w", machine.path(".cache")}).status == 0);
  // Unlike a view, the folder itself also lists "." and "..".
  CHECK(machine.shimmed(listing).lines() == Words{std::to_string(entries + 2)});
  CHECK(machine.alone({"/bin/chmod", "-R", "u+w", machine.path(".cache")}).status == 0);
}

TEST_CASE("whatever was done to the served folder, the right files are served") {
  const Machine machine({"6.4.3"});
  const Words reading = {"open", staleFolder + "/ocml.bc", "open", staleFolder + "/hc.bc"};
  const Words sizes = machine.probe(reading);
  const std::string victim = machine.write("victim", "kept");
  for (const char *damage : {"rm ocml.bc && echo new > ocml.bc", "ln -sf $HOME/victim ocml.bc",
                             "ln -sf $HOME/victim hc.bc", "echo new > oclc_isa_version_9999.bc",
                             "rm hc.bc && mkdir -p hc.bc/below",
                             "here=$PWD && cd .. && rm -r $here && ln -s $HOME $here"}) {
    CAPTURE(damage);
    machine.remove(".cache");
    machine.probe(reading);
    REQUIRE(machine.alone({"/bin/sh", "-c", std::string("cd ~/.cache/bcresolve/* && ") + damage})
                .status == 0);
    CHECK(machine.probe(reading) == sizes);
    CHECK(readFile(victim) == "kept");
  }
}
