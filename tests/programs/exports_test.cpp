#include <map>
#include <regex>
#include <sstream>

#include "programs.h"

namespace skein::programs {
namespace {

struct Symbol {
  char kind = 0;
  std::string address;
  std::string size;
};

struct Library {
  std::string path;
  std::string soname;
  std::regex extras;  ///< What its ABI has beyond the functions of MPI.
};

const Library standard{BUILD_FOLDER "/lib/libmpi_abi.so.1", "libmpi_abi.so.1", std::regex("")};
const Library mpich{BUILD_FOLDER "/lib/skein/libmpich.so.12", "libmpi.so.12",
                    std::regex("MPIR_Dup_fn|MPI_(UNWEIGHTED|WEIGHTS_EMPTY|F_STATUS(ES)?_IGNORE)")};
const Library openmpi{BUILD_FOLDER "/lib/skein/libmpi.so.40", "libmpi.so.40",
                      std::regex(R"(OMPI_C_MPI_\w+_FN|ompi_(mpi|request|message)_\w+|MPI_F_STATUS(ES)?_IGNORE)")};

class Exports : public Sandbox {
 protected:
  std::map<std::string, Symbol> symbols(const std::string& path, const std::string& which = "defined") {
    std::map<std::string, Symbol> found;
    for (const std::string& line : lines_of(output_of(text("nm -DP --{}-only '{}'", which, path)))) {
      std::string name;
      Symbol symbol;
      std::istringstream(line) >> name >> symbol.kind >> symbol.address >> symbol.size;
      found[name] = symbol;
    }
    EXPECT_FALSE(found.empty()) << path;
    return found;
  }
};

TEST_F(Exports, AreWeakMpiNamesForStrongProfilingOnesAndNothingInternal) {
  const std::regex function("P?(MPIX?_[A-Z][a-z0-9_]+)");
  for (const Library& library : {standard, mpich, openmpi}) {
    const auto all = symbols(library.path);
    for (const auto& [name, symbol] : all) {
      SCOPED_TRACE(text("{} in {}", name, library.soname));
      if (std::smatch match; std::regex_match(name, match, function)) {
        const std::string twin = name == match[1] ? 'P' + name : match[1];
        EXPECT_EQ(symbol.kind, name == match[1] ? 'W' : 'T');
        EXPECT_TRUE(all.contains(twin) && all.at(twin).address == symbol.address);
      } else {
        EXPECT_TRUE(std::regex_match(name, library.extras));
      }
    }
  }
}

TEST_F(Exports, EachLibraryHasTheSonameOfItsAbi) {
  for (const Library& library : {standard, mpich, openmpi}) {
    EXPECT_EQ(output_of(text("objdump -p '{}' | awk '/SONAME/ {{ print $2 }}'", library.path)), library.soname + '\n');
  }
}

TEST_F(Exports, OpenMpisObjectsHaveTheirOwnSizes) {
  const Outcome folder = run("pkg-config --variable=libdir ompi-c");
  if (folder.status != 0) {
    GTEST_SKIP() << "Open MPI is not installed";
  }
  const auto theirs = symbols(lines_of(folder.out).at(0) + "/libmpi.so");
  int compared = 0;
  for (const auto& [name, symbol] : symbols(openmpi.path)) {
    if (name.starts_with("ompi_") && theirs.contains(name)) {
      EXPECT_EQ(symbol.size, theirs.at(name).size) << name;
      ++compared;
    }
  }
  EXPECT_GE(compared, 90);
}

TEST_F(Exports, AProfilingToolInterceptsTheCallThatNamesSkein) {
  write("tool.c", R"(
      #include <stdio.h>
      int PMPI_Get_library_version(char*, int*);
      int MPI_Get_library_version(char* version, int* length) {
        printf("intercepted ");
        return PMPI_Get_library_version(version, length);
      })");
  write("main.c", R"(
      #include <stdio.h>
      int MPI_Get_library_version(char*, int*);
      int main(void) {
        char version[8192];
        int length = 0;
        return MPI_Get_library_version(version, &length) != 0 || printf("%.*s", length, version) == 0;
      })");
  output_of("cc -shared -fPIC tool.c -o tool.so");
  for (const Library& library : {standard, mpich, openmpi}) {
    EXPECT_EQ(output_of(text("cc main.c '{}'; mpirun -n 1 ./a.out; mpirun -n 1 -x LD_PRELOAD=./tool.so ./a.out",
                             library.path)),
              text("Skein {0} ({1})intercepted Skein {0} ({1})", SKEIN_VERSION, library.soname));
  }
}

TEST_F(Exports, EveryFunctionIsUsedByATest) {
  auto used = symbols(BUILD_FOLDER "/tests/bin/api_standard", "undefined");
  used.merge(symbols(BUILD_FOLDER "/tests/bin/programs_scenario", "undefined"));
  used.merge(symbols(BUILD_FOLDER "/tests/bin/programs_joiner", "undefined"));
  for (const auto& [name, symbol] : symbols(standard.path)) {
    EXPECT_TRUE(name.starts_with("PMPI") || used.contains(name)) << name << " needs a test in tests/api";
  }
}

}  // namespace
}  // namespace skein::programs
