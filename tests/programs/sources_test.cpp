#include <fstream>
#include <map>
#include <set>

#include "base/settings.h"
#include "launcher/words.h"
#include "programs.h"

namespace skein::programs {
namespace {

class Sources : public Sandbox {
 protected:
  std::vector<std::string> lines_from(const std::string& command) {
    return lines_of(output_of("cd '" SOURCE_FOLDER "/src'; " + command));
  }
};

TEST_F(Sources, ModulesIncludeOnlyWhatTheTableBuildsThemOn) {
  std::map<std::string, std::set<std::string>> allowed;
  const auto build_on = [&](const launcher::Words& row) {
    std::set<std::string> reach = {row.front()};
    for (const std::string& lower : std::span(row).subspan(1)) {
      EXPECT_TRUE(allowed.contains(lower)) << lower << " must come before " << row.front();
      reach.insert(allowed[lower].begin(), allowed[lower].end());
    }
    allowed[row.front()] = reach;
  };
  for (const std::string& row : lines_from(R"(sed -n 's/^skein_module(\(.*\))$/\1/p' CMakeLists.txt)")) {
    build_on(launcher::words_of(row));
  }
  // These two have build files of their own. "skein/" is the public header's folder.
  allowed["skein"] = {"skein"};
  build_on({"bindings", "runtime", "topo", "io", "skein"});
  build_on({"launcher", "boot"});

  const std::vector<std::string> includes = lines_from(R"(grep -rEo '#include "[^"/]*/' *)");
  EXPECT_FALSE(includes.empty());
  for (const std::string& line : includes) {
    const auto first_folder = [](const std::string& path) { return path.substr(0, path.find('/')); };
    EXPECT_TRUE(allowed[first_folder(line)].contains(first_folder(line.substr(line.find('"') + 1)))) << line;
  }
}

TEST_F(Sources, TheManualHoldsTheTableOfSettings) {
  const std::string manual = read(SOURCE_FOLDER "/docs/settings.md");
  const std::string wanted = manual.substr(0, manual.find("| Variable |")) + describe_settings();
  std::ofstream(BUILD_FOLDER "/settings.md") << wanted;
  EXPECT_EQ(manual, wanted) << "To regenerate it: cp " BUILD_FOLDER "/settings.md " SOURCE_FOLDER "/docs/settings.md";
}

}  // namespace
}  // namespace skein::programs
