#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "api/files.h"
#include "support/noise.h"

namespace files {
namespace {

using Offsets = std::vector<MPI_Offset>;

int open_code(const std::string& path, int mode) {
  MPI_File file = MPI_FILE_NULL;
  const int code = MPI_File_open(MPI_COMM_WORLD, path.c_str(), mode, MPI_INFO_NULL, &file);
  EXPECT_EQ(file == MPI_FILE_NULL, code != MPI_SUCCESS);
  return file == MPI_FILE_NULL ? code : MPI_File_close(&file);
}

TEST(Files, RanksThatReadEightBytesEachOfElevenGetEightThreeAndNone) {
  const Path path;
  path.fill("hello world");
  for (const Pairs& hints : {Pairs{}, always_buffer}) {
    const File file(path, MPI_MODE_RDONLY, hints);
    std::string got(8, '.');
    const auto status = ask<MPI_Status>(MPI_File_read_at_all, file, 8 * world_rank(), got.data(), 8, MPI_CHAR);
    EXPECT_EQ(count_in(status), (Ints{8, 3, 0}[std::min(world_rank(), 2)]));
    EXPECT_EQ(got, (std::array{"hello wo", "rld.....", "........"}[std::min(world_rank(), 2)]));
  }
}

TEST(Files, OpeningFailsAlikeOnEveryRankWithThePathAndTheReason) {
  const Path path;
  EXPECT_TRUE(refused(open_code(path, MPI_MODE_RDWR), MPI_ERR_NO_SUCH_FILE, path + "\": No such file or directory"));
  EXPECT_TRUE(refused(MPI_File_delete(path.c_str(), MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, path));
  for (const int mode : {0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_CREATE,
                         MPI_MODE_RDONLY | MPI_MODE_EXCL, MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL, fresh | 1 << 20}) {
    EXPECT_TRUE(refused(open_code(path, mode), MPI_ERR_AMODE, path));
  }
  succeeds(open_code(path, fresh | MPI_MODE_EXCL));
  EXPECT_TRUE(refused(open_code(path, fresh | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS, "File exists"));
  EXPECT_TRUE(refused(open_code(path + "/below", fresh), MPI_ERR_BAD_FILE, "Not a directory"));
  EXPECT_TRUE(refused(open_code(testing::TempDir(), MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "Is a directory"));
  if (world_size() > 1) {
    EXPECT_TRUE(refused(open_code(path, world_rank() == 1 ? MPI_MODE_RDONLY : fresh), MPI_ERR_NOT_SAME, "amode"));
    EXPECT_TRUE(refused(open_code(path + (world_rank() == 1 ? "?" : ""), fresh), MPI_ERR_NO_SUCH_FILE, path + "?"));
  }
  if (world_rank() == 0) {
    succeeds(MPI_File_delete(("ufs:" + path).c_str(), MPI_INFO_NULL));
    EXPECT_NE(::access(path.c_str(), F_OK), 0);
  }
}

TEST(Files, TheModeLimitsWhatCanBeDone) {
  const Path path;
  path.fill("0123456789");
  char byte = 'x';
  {
    const File file(path, MPI_MODE_RDONLY | MPI_MODE_UNIQUE_OPEN);
    EXPECT_EQ(ask(MPI_File_get_amode, file), MPI_MODE_RDONLY | MPI_MODE_UNIQUE_OPEN);
    EXPECT_TRUE(refused(MPI_File_write_all(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY, path));
    EXPECT_TRUE(refused(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY));
  }
  {
    const File file(path, MPI_MODE_WRONLY | MPI_MODE_APPEND);
    EXPECT_TRUE(refused(MPI_File_read(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_ACCESS, path));
    EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position, file), 10);
    succeeds(MPI_File_write_ordered(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE));
    EXPECT_EQ(path.contents(), "0123456789" + std::string(world_size(), 'x'));
  }
  {
    const File file(path, MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
    EXPECT_TRUE(refused(MPI_File_read(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION));
    EXPECT_TRUE(refused(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION));
    succeeds(MPI_File_read_shared(file, &byte, world_rank() == 0 ? 1 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
    file.view(MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR);
    succeeds(MPI_File_read_ordered(file, &byte, 1, MPI_CHAR, MPI_STATUS_IGNORE));
    EXPECT_EQ(byte, world_rank() < 9 ? '1' + world_rank() : 'x');
  }
  EXPECT_NE(::access(path.c_str(), F_OK), 0);
}

TEST(Files, BadArgumentsAreNamed) {
  const Path path;
  const File file(path);
  int value = 0;
  const auto view = [&](MPI_Offset displacement, MPI_Datatype filetype, const char* form = "native") {
    return MPI_File_set_view(file, displacement, MPI_INT, filetype, form, MPI_INFO_NULL);
  };
  const int back = -1;
  EXPECT_TRUE(refused(view(world_rank() == 0 ? -5 : 0, MPI_INT), MPI_ERR_ARG, "disp is -5"));
  EXPECT_TRUE(refused(view(MPI_DISPLACEMENT_CURRENT, MPI_INT), MPI_ERR_ARG, "MPI_MODE_SEQUENTIAL"));
  EXPECT_TRUE(refused(view(0, MPI_SHORT), MPI_ERR_TYPE, "etypes of 4"));
  EXPECT_TRUE(refused(view(0, Type(MPI_Type_create_indexed_block, 1, 1, &back, MPI_INT)), MPI_ERR_IO, "at -4"));
  EXPECT_TRUE(
      refused(view(0, Type(MPI_Type_vector, 2, 2, 1, MPI_INT)), MPI_ERR_IO, "back to byte 4 after bytes 0 to 7"));
  EXPECT_TRUE(refused(view(0, MPI_INT, "roman"), MPI_ERR_UNSUPPORTED_DATAREP, "roman"));
  succeeds(view(0, MPI_INT, "internal"));
  EXPECT_TRUE(refused(MPI_File_write(file, &value, 3, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "3 bytes"));
  EXPECT_TRUE(refused(MPI_File_write(file, &value, -1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_COUNT));
  EXPECT_TRUE(refused(MPI_File_read_at(file, -1, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG, "offset"));
  EXPECT_TRUE(refused(MPI_File_read_at(file, 1LL << 60, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG, "limit"));
  EXPECT_TRUE(refused(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG, "would be -1"));
  EXPECT_TRUE(refused(MPI_File_seek(file, 0, 77), MPI_ERR_ARG, "whence is 77"));
  EXPECT_TRUE(refused(MPI_File_seek(file, INT64_MAX / 4, MPI_SEEK_SET), MPI_ERR_ARG, "limit"));
  const int mine = world_rank() == world_size() - 1 ? -1 : 0;
  EXPECT_TRUE(refused(MPI_File_read_at_all(file, mine, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ARG, "offset"));
  EXPECT_TRUE(refused(MPI_File_read_ordered(file, &value, mine, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_COUNT));
  EXPECT_TRUE(refused(MPI_File_seek_shared(file, 0, mine != 0 ? 77 : MPI_SEEK_SET), MPI_ERR_ARG, "whence is 77"));
  EXPECT_TRUE(refused(MPI_File_set_size(file, -1), MPI_ERR_ARG, "size is -1"));
  EXPECT_TRUE(refused(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE));
  EXPECT_TRUE(refused(MPI_File_read_all_end(file, &value, MPI_STATUS_IGNORE), MPI_ERR_IO, "no split"));
  succeeds(MPI_File_read_all_begin(file, &value, 1, MPI_INT));
  EXPECT_TRUE(refused(MPI_File_read_all_begin(file, &value, 1, MPI_INT), MPI_ERR_IO, "another split"));
  EXPECT_TRUE(refused(MPI_File_write_all_end(file, &value, MPI_STATUS_IGNORE), MPI_ERR_IO, "no split"));
  EXPECT_EQ(count_in(ask<MPI_Status>(MPI_File_read_all_end, file, &value)), 0);
  if (world_size() > 1) {
    EXPECT_TRUE(refused(MPI_File_set_size(file, world_rank()), MPI_ERR_NOT_SAME, "size"));
    EXPECT_TRUE(refused(MPI_File_set_atomicity(file, world_rank()), MPI_ERR_NOT_SAME, "flag"));
  }
}

TEST(Files, SizeHintsAndGroupCanBeReadBack) {
  const Path path;
  const File file(path, fresh, {{"cb_buffer_size", "4096"}, {"cb_nodes", "999"}, {"file_perm", "0600"}, {"odd", "1"}});
  succeeds(MPI_File_set_size(file, 100));
  succeeds(MPI_File_preallocate(file, 10));
  EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_size, file), 100);
  succeeds(MPI_File_preallocate(file, 9000));
  succeeds(MPI_File_sync(file));
  struct stat facts {};
  ASSERT_EQ(::stat(path.c_str(), &facts), 0);
  EXPECT_EQ((Offsets{facts.st_size, facts.st_blocks * 512 >= 9000, facts.st_mode & 0777}), (Offsets{9000, 1, 0600}));
  succeeds(MPI_File_set_size(file, 3));
  EXPECT_EQ(path.contents(), std::string(3, '\0'));
  EXPECT_EQ(members_of(Group(MPI_File_get_group, file)), sequence(0, world_size()));

  const std::string unit = std::to_string(512 + world_rank());
  succeeds(MPI_File_set_info(file, info_with({{"striping_unit", unit}, {"collective_buffering", "false"}})));
  const Pairs expected = {{"cb_buffer_size", "4096"},
                          {"cb_nodes", std::to_string(world_size())},
                          {"striping_unit", "512"},
                          {"collective_buffering", "false"},
                          {"romio_cb_read", "disable"},
                          {"filename", path},
                          {"romio_cb_write", "disable"},
                          {"romio_ds_write", "automatic"},
                          {"mpi_memory_alloc_kinds", "mpi,system"}};
  EXPECT_EQ(pairs_in(Info(MPI_File_get_info, file)), expected);
  EXPECT_EQ(MPI_File_f2c(MPI_File_c2f(file)), file.handle);
  EXPECT_EQ(MPI_File_f2c(MPI_File_c2f(MPI_FILE_NULL)), MPI_FILE_NULL);
}

TEST(Files, PointersCountEtypesOfTheView) {
  const Path path;
  path.fill(std::string(35, '.'));
  const File file(path);
  file.view(10, MPI_INT, every(3, MPI_INT));  // At 10, 22, 34, 46 and so on.
  EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_byte_offset, file, 3), 46);
  succeeds(MPI_File_seek(file, -1, MPI_SEEK_END));
  succeeds(MPI_File_seek(file, 5, MPI_SEEK_CUR));
  EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position, file), 7);
  succeeds(MPI_File_seek_shared(file, 0, MPI_SEEK_END));
  succeeds(MPI_File_seek_shared(file, -2, MPI_SEEK_CUR));
  EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position_shared, file), 1);

  MPI_Offset displacement = 0;
  MPI_Datatype etype = MPI_DATATYPE_NULL;
  char form[MPI_MAX_DATAREP_STRING] = "";
  const Type tile([&](MPI_Datatype* type) { return MPI_File_get_view(file, &displacement, &etype, type, form); });
  EXPECT_TRUE(displacement == 10 && etype == MPI_INT && form == std::string("native"));
  EXPECT_EQ(ask<MPI_Aint>(MPI_File_get_type_extent, file, tile), 12);
  file.view(0, MPI_BYTE, MPI_BYTE);
  EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_position, file) + ask<MPI_Offset>(MPI_File_get_position_shared, file), 0);
}

TEST(Files, AViewForReadingMayOverlapItself) {
  const Path path;
  path.fill("abcdefg");
  const File file(path, MPI_MODE_RDONLY, always_buffer);
  file.view(0, MPI_CHAR, Type(MPI_Type_create_resized, Type(MPI_Type_contiguous, 3, MPI_CHAR), 0, 2));
  std::string got(12, '.');
  EXPECT_EQ(count_in(ask<MPI_Status>(MPI_File_read_all, file, got.data(), 12, MPI_CHAR)), 10);
  EXPECT_EQ(got, "abccdeefgg..");
  const auto view = [&](const Ints& places) {
    const Type pairs(MPI_Type_create_indexed_block, places.size(), 2, places.data(), MPI_CHAR);
    return MPI_File_set_view(file, 0, MPI_CHAR, pairs, "native", MPI_INFO_NULL);
  };
  EXPECT_TRUE(refused(view({3, 0}), MPI_ERR_IO, "must rise"));
  succeeds(view({1, 1, 2}));
  succeeds(MPI_File_read_all(file, got.data(), 6, MPI_CHAR, MPI_STATUS_IGNORE));
  EXPECT_EQ(got.substr(0, 6), "bcbccd");
}

TEST(Files, OverlappingWritesLeaveAHoleOfTheSameSizeAlone) {
  const Path path;
  path.fill("......");
  const File file(path, fresh, always_buffer);
  const Ints places = {0, 2 + 3 * (world_rank() % 2), 5};
  file.view(0, MPI_CHAR, Type(MPI_Type_create_indexed_block, 3 - world_rank() % 2, 1, places.data(), MPI_CHAR));
  succeeds(MPI_File_write_all(file, "xxx", 3 - world_rank() % 2, MPI_CHAR, MPI_STATUS_IGNORE));
  EXPECT_EQ(path.contents(), "x.x..x");
}

TEST(Files, InterleavedWritersThatKnowNothingOfEachOtherLoseNoByte) {
  const Path path;
  const std::string all = support::noise(20'000 * world_size(), 1);
  const File file(path, fresh, {}, MPI_COMM_SELF);
  const Type mine = every(world_size(), MPI_CHAR);
  file.view(world_rank(), MPI_CHAR, mine);
  MPI_Barrier(MPI_COMM_WORLD);
  succeeds(MPI_File_write(file, &all[world_rank()], 20'000, mine, MPI_STATUS_IGNORE));
  EXPECT_TRUE(path.contents() == all);
}

TEST(Files, AWriteWithGapsDoesNotUndoPlainWritesIntoThem) {
  const Path path;
  const File file(path, fresh, {}, MPI_COMM_SELF);
  const int count = 300;
  const std::string all = support::noise(count * world_size(), 2);
  const Type mine = every(world_size(), MPI_CHAR);
  file.view(world_rank(), MPI_CHAR, mine);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < count; ++i) {
    const int at = world_rank() == 0 ? 0 : i;
    succeeds(MPI_File_write_at(file, at, &all[at * world_size() + world_rank()], world_rank() == 0 ? count : 1, mine,
                               MPI_STATUS_IGNORE));
  }
  EXPECT_TRUE(path.contents() == all);
}

TEST(Files, LongAccessesAreCutIntoPiecesThatFitTogether) {
  for (const int piece : {8, 1000, 70'000}) {
    const Path path;
    const int count = 1'200'000 / world_size() / piece;
    const std::string all = support::noise(count * piece * world_size(), piece);
    const File file(path);
    const Type mine = every(world_size(), Type(MPI_Type_contiguous, piece, MPI_CHAR));
    file.view(piece * world_rank(), MPI_CHAR, mine);
    succeeds(MPI_File_write_all(file, &all[piece * world_rank()], count, mine, MPI_STATUS_IGNORE));
    EXPECT_TRUE(path.contents() == all) << piece;
    std::string expected;
    for (int i = 0; i < count; ++i) {
      expected.append(all, (i * world_size() + world_rank()) * piece, piece);
    }
    for (const auto read : {MPI_File_read_at, MPI_File_read_at_all}) {
      std::string got(expected.size() + 9, '.');
      EXPECT_EQ(count_in(ask<MPI_Status>(read, file, 0, got.data(), got.size(), MPI_CHAR)), expected.size());
      EXPECT_TRUE(got == expected + ".........") << piece;
    }
  }
}

TEST(Files, ASparseFileMayReachFarBeyondFourGibibytes) {
  constexpr MPI_Offset gap = 5LL << 30;
  for (const Pairs& hints : {Pairs{}, always_buffer}) {
    const Path path;
    const File file(path, fresh, hints);
    file.view(gap + 4 * world_rank(), MPI_INT, Type(MPI_Type_create_resized, MPI_INT, 0, gap));
    const Ints values = sequence(world_rank(), world_rank() + 3);
    succeeds(MPI_File_write_all(file, values.data(), 3, MPI_INT, MPI_STATUS_IGNORE));
    EXPECT_EQ(ask<MPI_Offset>(MPI_File_get_size, file), 3 * gap + 4 * world_size());
    Ints got(3);
    succeeds(MPI_File_read_at_all(file, 0, got.data(), 3, MPI_INT, MPI_STATUS_IGNORE));
    EXPECT_EQ(got, values);
    std::ifstream(path).seekg(2 * gap + 4 * world_rank()).read(reinterpret_cast<char*>(got.data()), 4);
    EXPECT_EQ(got[0], values[1]);
  }
}

TEST(Files, InAtomicModeAReadSeesOneWholeWrite) {
  const Path path;
  const File file(path);
  file.view(0, MPI_INT, every(1100, MPI_INT));
  EXPECT_EQ(ask(MPI_File_get_atomicity, file), 0);
  succeeds(MPI_File_set_atomicity(file, 1));
  EXPECT_EQ(ask(MPI_File_get_atomicity, file), 1);
  for (int step = 0; step < 30; ++step) {
    Ints values(50, step * 100 + world_rank());
    succeeds((step % 10 == 0 ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, values.data(), 50, MPI_INT,
                                                                          MPI_STATUS_IGNORE));
    succeeds(MPI_File_read_at(file, 0, values.data(), 50, MPI_INT, MPI_STATUS_IGNORE));
    EXPECT_EQ(values, Ints(50, values[0]));
  }
}

TEST(Files, RanksThatRaceForTheSharedPointerEachGetTheirOwnPlace) {
  const Path path;
  const File file(path);
  for (int value = world_rank(); value < 100 * world_size(); value += world_size()) {
    succeeds(MPI_File_write_shared(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE));
  }
  const std::string bytes = path.contents();
  Ints values(bytes.size() / sizeof(int));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  std::sort(values.begin(), values.end());
  EXPECT_EQ(values, sequence(0, 100 * world_size()));
}

TEST(Files, ThreadsShareAHandleAndItsPointer) {
  if (ask(MPI_Query_thread) != MPI_THREAD_MULTIPLE) {
    GTEST_SKIP();
  }
  const Path path;
  const File file(path);
  file.view(world_rank(), MPI_CHAR, every(world_size(), MPI_CHAR));
  const auto write = [&] {
    for (int i = 0; i < 50; ++i) {
      auto request = ask<MPI_Request>(MPI_File_iwrite, file, "abc", 3, MPI_CHAR);
      succeeds(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
  };
  std::thread other(write);
  write();
  other.join();
  std::string expected;
  for (int i = 0; i < 300; ++i) {
    expected.append(world_size(), "abc"[i % 3]);
  }
  EXPECT_EQ(path.contents(), expected);
}

TEST(Files, NonblockingCollectivesWaitForNobodyAndKeepTheirOrder) {
  const Path path;
  const File file(path, fresh, always_buffer);
  const Ints values = sequence(0, 64);
  Ints got(32, -1);
  std::vector<MPI_Request> requests(5);
  file.view(4 * world_rank(), MPI_INT, every(world_size(), MPI_INT));
  // A rank starts only once the one before it has started all of its own.
  const int before = world_rank() == 0 ? MPI_PROC_NULL : previous_rank();
  succeeds(MPI_Recv(nullptr, 0, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
  for (int i = 0; i < 4; ++i) {
    requests[i] = ask<MPI_Request>(MPI_File_iwrite_at_all, file, 0, &values[i], 32 - i, MPI_INT);
  }
  requests[4] = ask<MPI_Request>(MPI_File_iread_all, file, got.data(), 32, MPI_INT);
  succeeds(MPI_Send(nullptr, 0, MPI_INT, next_rank() == 0 ? MPI_PROC_NULL : next_rank(), 0, MPI_COMM_WORLD));
  succeeds(MPI_File_sync(file));
  succeeds(MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE));
  Ints expected = sequence(3, 32);
  expected.resize(32, 31);
  EXPECT_EQ(got, expected);
}

std::vector<std::pair<MPI_File, int>> handled;

void note_file_error(MPI_File* file, int* code, ...) {
  handled.emplace_back(*file, class_of(*code));
}

TEST(Files, ErrorsGoToTheHandlerOfTheFileOrOfNoFile) {
  const auto handler_of = [](MPI_File file) {
    auto handler = ask<MPI_Errhandler>(MPI_File_get_errhandler, file);
    const MPI_Errhandler found = handler;
    succeeds(MPI_Errhandler_free(&handler));
    return found;
  };
  EXPECT_EQ(handler_of(MPI_FILE_NULL), MPI_ERRORS_RETURN);
  auto handler = ask<MPI_Errhandler>(MPI_File_create_errhandler, note_file_error);
  EXPECT_NE(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler), MPI_SUCCESS);
  succeeds(MPI_File_set_errhandler(MPI_FILE_NULL, handler));
  handled.clear();
  open_code(Path(), MPI_MODE_RDONLY);
  const File full("/dev/full", MPI_MODE_WRONLY);
  succeeds(MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN));
  EXPECT_EQ(handler_of(full), handler);
  succeeds(MPI_Errhandler_free(&handler));
  succeeds(MPI_File_call_errhandler(full, MPI_ERR_QUOTA));
  auto request = ask<MPI_Request>(MPI_File_iwrite, full, "x", 1, MPI_CHAR);
  EXPECT_TRUE(refused(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "/dev/full\": No space left"));
  request = ask<MPI_Request>(MPI_File_iwrite_all, full, "x", next_rank() == 0 ? 1 : 0, MPI_CHAR);
  EXPECT_TRUE(refused(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "/dev/full\": No space left"));
  const decltype(handled) expected = {
      {MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE}, {full, MPI_ERR_QUOTA}, {full, MPI_ERR_NO_SPACE}, {full, MPI_ERR_NO_SPACE}};
  EXPECT_EQ(handled, expected);
}

TEST(Files, InExternal32DisplacementsInExtentsShrinkWithALong) {
  const Path path;
  const File file(path, fresh | MPI_MODE_DELETE_ON_CLOSE);
  file.view(0, MPI_BYTE, MPI_BYTE, "external32");
  const auto extent = [&](auto... recipe) { return ask<MPI_Aint>(MPI_File_get_type_extent, file, Type(recipe...)); };
  const int numbers[] = {2, 5};
  const int zeros[] = {0, 0};
  const int deals[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
  const int lengths[] = {MPI_DISTRIBUTE_DFLT_DARG, 2};
  const MPI_Aint bytes[] = {0, 101};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_LONG};
  EXPECT_EQ(extent(MPI_Type_dup, MPI_LONG_INT), 8);
  EXPECT_EQ(extent(MPI_Type_contiguous, 3, MPI_LONG), 12);
  EXPECT_EQ(extent(MPI_Type_vector, 3, 2, 5, MPI_LONG), 48);
  EXPECT_EQ(extent(MPI_Type_create_hvector, 3, 2, 50, MPI_LONG), 108);
  EXPECT_EQ(extent(MPI_Type_indexed, 2, +numbers, +numbers, MPI_LONG), 32);
  EXPECT_EQ(extent(MPI_Type_create_hindexed_block, 2, 3, +bytes, MPI_LONG), 113);
  EXPECT_EQ(extent(MPI_Type_create_struct, 2, +numbers, +bytes, +types), 121);
  EXPECT_EQ(extent(MPI_Type_create_resized, MPI_LONG, 1, 17), 17);
  EXPECT_EQ(extent(MPI_Type_create_subarray, 2, +numbers, +numbers, +zeros, MPI_ORDER_C, MPI_LONG), 40);
  EXPECT_EQ(extent(MPI_Type_create_darray, 10, 3, 2, +numbers, +deals, +lengths, +numbers, MPI_ORDER_C, MPI_LONG), 40);
#if MPI_VERSION >= 4
  EXPECT_EQ(ask<MPI_Count>(MPI_File_get_type_extent_c, file, Type(MPI_Type_vector_c, 3, 2, 5, MPI_LONG)), 48);
#endif

  file.view(0, MPI_LONG, Type(MPI_Type_vector, 2, 1, 2, MPI_LONG), "external32");
  std::array<long, 4> values = {0x01020304, -2, 7, 9};
  succeeds(MPI_File_write_all(file, values.data(), 3, MPI_LONG, MPI_STATUS_IGNORE));
  EXPECT_EQ(path.contents(), std::string("\1\2\3\4\0\0\0\0\xff\xff\xff\xfe\0\0\0\7", 16));
  values.fill(5);
  const auto status =
      ask<MPI_Status>(MPI_File_read_at, file, 0, values.data(), 1, Type(MPI_Type_contiguous, 4, MPI_LONG));
  EXPECT_EQ(count_in(status, MPI_LONG), 3);
  EXPECT_EQ(values, (std::array<long, 4>{0x01020304, -2, 7, 5}));
}

TEST(Files, OneRankMayNeedMorePortionsOfConvertedDataThanTheOthers) {
  const Path path;
  const File file(path, fresh, always_buffer);
  file.view(0, MPI_BYTE, MPI_BYTE, "external32");
  const int count = world_rank() == 0 ? 550'000 : 0;
  const std::string bytes = support::noise(4 * count, 3) + support::noise(4 * count, 4);
  succeeds(MPI_File_write_at_all(file, 0, bytes.data(), count, MPI_DOUBLE, MPI_STATUS_IGNORE));
  std::string got(bytes.size() + 8, '.');
  EXPECT_EQ(count_in(ask<MPI_Status>(MPI_File_read_all, file, got.data(), count + (count != 0), MPI_DOUBLE)),
            8 * count);
  EXPECT_TRUE(got == bytes + "........");
  if (count != 0) {
    std::ifstream(path).seekg(-8, std::ios::end).read(got.data(), 8);
    EXPECT_EQ(got.substr(0, 8), std::string(bytes.rbegin(), bytes.rbegin() + 8));
  }
}

/// A representation in which an `int` is one character. It cannot write a negative one.
template <class Count>
int register_narrow(auto call, const char* name) {
  const auto read = +[](void* user, MPI_Datatype, Count count, void* stored, MPI_Offset first, void*) {
    std::copy_n(static_cast<char*>(stored), count, static_cast<int*>(user) + first);
    return MPI_SUCCESS;
  };
  const auto write = +[](void* user, MPI_Datatype, Count count, void* stored, MPI_Offset first, void*) {
    std::copy_n(static_cast<int*>(user) + first, count, static_cast<char*>(stored));
    return *static_cast<int*>(user) < 0 ? MPI_ERR_OTHER : MPI_SUCCESS;
  };
  const auto extent = +[](MPI_Datatype type, MPI_Aint* bytes, void* state) {
    *bytes = *static_cast<int*>(state);
    return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
  };
  static int width = 1;
  return call(name, read, write, extent, &width);
}

TEST(Files, AProgramsOwnRepresentationConvertsValuesAndPlaces) {
  std::vector<const char*> names = {"narrow"};
  succeeds(register_narrow<int>(MPI_Register_datarep, "narrow"));
  EXPECT_TRUE(refused(register_narrow<int>(MPI_Register_datarep, "external32"), MPI_ERR_DUP_DATAREP));
#if MPI_VERSION >= 4
  succeeds(register_narrow<MPI_Count>(MPI_Register_datarep_c, names.emplace_back("narrow too")));
#endif
  for (const char* name : names) {
    const Path path;
    const File file(path);
    EXPECT_TRUE(refused(MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, name, MPI_INFO_NULL), MPI_ERR_CONVERSION));
    file.view(0, MPI_INT, Type(MPI_Type_vector, 2, 2, 3, MPI_INT), name);
    Ints values = {'a', 'b', 'c', 'd'};
    const Type two(MPI_Type_contiguous, 2, MPI_INT);
    EXPECT_EQ(count_in(ask<MPI_Status>(MPI_File_write_all, file, values.data(), 2, two), two), 2);
    EXPECT_EQ(path.contents(), std::string("ab\0cd", 5));
    EXPECT_EQ(count_in(ask<MPI_Status>(MPI_File_read_at_all, file, 1, values.data(), 2, two), MPI_INT), 3);
    EXPECT_EQ(values, (Ints{'b', 'c', 'd', 'd'}));
    values[0] = next_rank() == 0 ? -1 : 1;
    EXPECT_TRUE(refused(MPI_File_write_all(file, values.data(), 1, two, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION));
  }
}

}  // namespace
}  // namespace files
