#include "programs.h"

namespace skein::programs {
namespace {

class Disk : public Sandbox {
 protected:
  static std::string writers(std::string_view arguments, std::string_view wrapper = "") {
    return text("mpirun -n 3 {} '{}/tests/bin/programs_writer' {}", wrapper, BUILD_FOLDER, arguments);
  }

  /// Runs `job` with a file system of its own in the folder `disk`.
  static std::string on_disk(std::string_view options, const std::string& job) {
    return text(R"(mkdir -p disk; unshare -rm sh -c "mount -t tmpfs -o {} tmpfs disk && {}")", options, job);
  }

  void expect_from_all(const std::string& script, const std::string& error_class, const std::string& words) {
    const std::vector<std::string> lines = lines_of(output_of(script));
    EXPECT_EQ(lines.size(), 3) << script;
    for (const std::string& line : lines) {
      EXPECT_TRUE(line.starts_with(error_class) && line.find(words) != std::string::npos) << script << ": " << line;
    }
  }

  bool has_namespaces() { return run(on_disk("ro", "true")).status == 0; }

  static constexpr const char* accesses[] = {"1 100000 all", "1 100000 alone", "50000 100000 all"};
};

TEST_F(Disk, ShortAndInterruptedCallsAreResumed) {
  for (const char* access : accesses) {
    EXPECT_EQ(output_of("rm -f data; " + writers(text("data {} rough", access))), "ok\nok\nok\n") << access;
    EXPECT_EQ(read("data").size(), 1'200'000);
  }
}

TEST_F(Disk, AFullOneFailsTheWriteOnEveryRank) {
  if (!has_namespaces()) {
    GTEST_SKIP() << "no file system can be mounted";
  }
  for (const char* access : accesses) {
    expect_from_all(on_disk("size=256k", writers(text("disk/data {}", access))), "MPI_ERR_NO_SPACE",
                    R"(cannot write "disk/data": No space left on device)");
  }
}

TEST_F(Disk, AFileThatCannotBeWrittenFailsToOpenOnEveryRank) {
  if (!has_namespaces()) {
    GTEST_SKIP() << "no file system can be mounted";
  }
  expect_from_all(on_disk("ro", writers("disk/data 1 1 all")), "MPI_ERR_READ_ONLY", "data\": Read-only file system");
  // In a user namespace that maps nobody, not even root may ignore permissions.
  expect_from_all("touch data; chmod 444 data; " + writers("data 1 1 all", "unshare -U"), "MPI_ERR_ACCESS",
                  "data\": Permission denied");
}

}  // namespace
}  // namespace skein::programs
