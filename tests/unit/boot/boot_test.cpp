#include <gtest/gtest.h>
#include <sched.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "boot/host.h"
#include "boot/job.h"
#include "boot/wire.h"

namespace skein::boot {
namespace {

TEST(Table, FindsTheProgramOfEachRank) {
  const std::vector<Table::Program> programs = {{2, {"a", "", "two words"}}, {3, {"b"}}};
  const Table table(Table::write({{1, 2, 4, 1}, programs, std::vector<Place>(5), "10.0.0.1", "port"}));
  EXPECT_EQ(table.size(), 5);
  EXPECT_EQ(table.facts().cpus, 4);
  EXPECT_EQ(table.interface(), "10.0.0.1");
  EXPECT_EQ(table.parent_port(), "port");
  EXPECT_EQ(table.program_of(1), 0);
  EXPECT_EQ(table.program_of(2), 1);
  EXPECT_EQ(table.program(0).command, programs[0].command);
  EXPECT_EQ(table.program(1).command, programs[1].command);
}

TEST(Job, SharedMemoryOnlyGrows) {
  const Job job = Job::join();
  constexpr std::size_t large = std::size_t{1} << 30;
  const Mapping whole = job.map_shared(large);
  whole.data()[0] = std::byte{1};
  whole.data()[large - 1] = std::byte{2};
  const Mapping front = job.map_shared(100);
  EXPECT_EQ(front.data()[0], std::byte{1});
  EXPECT_EQ(front.data()[1], std::byte{0});
  EXPECT_EQ(whole.data()[large - 1], std::byte{2});
}

TEST(Job, JobsWithNoLauncherHaveDifferentIds) {
  EXPECT_NE(Job::join().id(), Job::join().id());
}

TEST(Line, CarriesTextAndDescriptorsUntilItCloses) {
  const Listener listener;
  EXPECT_FALSE(listener.answer());
  Line caller = Line::call(listener.address());
  const Line answerer = listener.answer().value_or(Line());
  EXPECT_EQ(answerer.peer(), ::getpid());
  EXPECT_FALSE(answerer.ready());

  const Descriptor memory = make_memory("test");
  map_memory(memory, 1).data()[0] = std::byte{7};
  ASSERT_TRUE(caller.send(Message::Kind::abort, -5, "why", std::array{memory.get()}));
  const Message message = answerer.receive().value_or(Message{});
  EXPECT_EQ(message.kind, Message::Kind::abort);
  EXPECT_EQ(message.value, -5);
  EXPECT_EQ(message.text, "why");
  ASSERT_EQ(message.descriptors.size(), 1);
  EXPECT_EQ(map_memory(message.descriptors[0], 1).data()[0], std::byte{7});

  caller = Line();
  EXPECT_FALSE(answerer.receive());
  EXPECT_FALSE(answerer.send(Message::Kind::taken));
}

TEST(Line, GarbageIsNoMessage) {
  const Listener listener;
  const Line caller = Line::call(listener.address());
  const std::string garbage(100, 'x');
  ASSERT_EQ(::write(caller.descriptor(), garbage.data(), garbage.size()), garbage.size());
  const Line answerer = listener.answer().value_or(Line());
  ASSERT_TRUE(answerer);
  EXPECT_FALSE(answerer.receive());
}

TEST(Wire, ValuesComeBackWholeOrNotAtAll) {
  const Spawn sent{{{3, {"a", ""}, "here"}, {1, {std::string("\0b", 2)}}}, "port"};
  const std::string bytes = encoded(sent);
  const auto got = decoded<Spawn>(bytes);
  ASSERT_EQ(got.programs.size(), 2);
  EXPECT_EQ(got.programs[0].directory, "here");
  EXPECT_EQ(got.programs[1].command, sent.programs[1].command);
  EXPECT_EQ(got.parent_port, "port");
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decoded<Spawn>(bytes.substr(0, size)), Error);
  }
  EXPECT_THROW(decoded<Spawn>(std::string(64, '\xff')), Error);
}

TEST(Host, VisitingACpuLeavesTheMaskAsItWas) {
  cpu_set_t before;
  ASSERT_EQ(::sched_getaffinity(0, sizeof before, &before), 0);
  for (const int turn : {0, 1, 1001}) {
    visit_cpu(turn);
    cpu_set_t after;
    ASSERT_EQ(::sched_getaffinity(0, sizeof after, &after), 0);
    EXPECT_TRUE(CPU_EQUAL(&before, &after));
  }
}

TEST(Host, TheTightestQuotaAboveAProcessCounts) {
  const std::filesystem::path root = std::filesystem::temp_directory_path() / text("skein-{}", random_id());
  const auto write = [&](const char* name, const char* contents) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << contents;
  };
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("a/b/c/cpu.max", "800000 100000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/old/cpu.cfs_quota_us", "50000\n");
  write("cpu/old/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpu_quota("0::/a/b/c\n", root), 3);
  EXPECT_EQ(cpu_quota("0::/\n", root), std::nullopt);
  EXPECT_EQ(cpu_quota("3:cpuset:/a\n2:cpu,cpuacct:/old\n", root), 1);
  EXPECT_EQ(cpu_quota("3:cpuset:/old\n2:cpu:/\n", root), std::nullopt);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace skein::boot
