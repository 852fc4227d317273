#include "base/settings.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "base/error.h"

namespace skein {
namespace {

/// The value that `setting` takes when its variable is `given`, or the message with which that is refused.
std::string outcome(const Setting& setting, const std::string& given) {
  setenv(setting.variable, given.c_str(), 1);
  std::string result;
  try {
    result = std::to_string(Settings::from_environment().*setting.value);
  } catch (const Error& error) {
    result = error.what();
  }
  unsetenv(setting.variable);
  return result;
}

TEST(Settings, TakeTheirDefaultOrAnyValueInRange) {
  for (const Setting& setting : all_settings()) {
    EXPECT_EQ(outcome(setting, ""), std::to_string(setting.standard));
    EXPECT_EQ(Settings::from_environment().*setting.value, setting.standard);
    for (const std::int64_t value : {setting.least, setting.standard, setting.most}) {
      EXPECT_EQ(outcome(setting, std::to_string(value)), std::to_string(value));
    }
  }
}

TEST(Settings, BadValueIsRefusedByName) {
  for (const Setting& setting : all_settings()) {
    for (const std::string& given : std::vector<std::string>{
             std::to_string(setting.least - 1), std::to_string(setting.most + 1), "yes", "1k", std::string(30, '9')}) {
      EXPECT_TRUE(outcome(setting, given).starts_with(setting.variable + (" is \"" + given))) << given;
    }
  }
}

TEST(Settings, EveryFieldHasOneDocumentedVariable) {
  EXPECT_EQ(all_settings().size(), offsetof(Settings, force_ofi) / sizeof(std::int64_t));
  Settings seen{};
  for (const Setting& setting : all_settings()) {
    EXPECT_EQ(++(seen.*setting.value), 1) << setting.variable;
    EXPECT_NE(describe_settings().find(setting.variable), std::string::npos);
  }
}

/// The message with which the environment is refused while it holds this variable too.
std::string refusal(const char* variable, const std::string& given) {
  const Setting setting{variable, &Settings::spin_us};
  return outcome(setting, given);
}

TEST(Settings, TextIsCheckedAgainstItsForm) {
  for (const char* given : {"5", "9-8", "0-8", "1-65536", "1-2-3", "a-b", "-"}) {
    EXPECT_TRUE(refusal("SKEIN_PORTS", given).starts_with("SKEIN_PORTS is")) << given;
  }
  EXPECT_EQ(refusal("SKEIN_TRANSPORT", "tcp"), "SKEIN_TRANSPORT is \"tcp\", but must be auto or ofi");
}

TEST(Settings, TheEnvironmentOutranksTheSitesFile) {
  const std::string path = testing::TempDir() + text("skein-settings-{}", getpid());
  std::ofstream(path) << "# Ours\r\n\n SKEIN_PORTS = 7-9 # Open\r\nSKEIN_SPIN_US=3\nSKEIN_REMOTE_SHELL=ssh -oA=b";
  setenv("SKEIN_SETTINGS_FILE", path.c_str(), 1);
  const Settings settings = Settings::from_environment();
  EXPECT_EQ(settings.ports.first, 7);
  EXPECT_EQ(settings.ports.last, 9);
  EXPECT_EQ(settings.spin_us, 3);
  EXPECT_EQ(settings.remote_shell, "ssh -oA=b");
  EXPECT_EQ(refusal("SKEIN_SPIN_US", "4"), "4");
  for (const char* line : {"SKEIN_PROVIDER", "SKEIN_SPIN=3", "SKEIN_SPIN_US=", "SKEIN_PORTS=1"}) {
    std::ofstream(path) << '\n' << line;
    EXPECT_TRUE(refusal("SKEIN_SPIN_US", "4").starts_with(path + ":2: ")) << line;
  }
  unlink(path.c_str());
  EXPECT_TRUE(refusal("SKEIN_SPIN_US", "4").starts_with("cannot read the settings"));
  unsetenv("SKEIN_SETTINGS_FILE");
}

}  // namespace
}  // namespace skein
