#include <gtest/gtest.h>

#include <numeric>

#include "datatype/cursor.h"
#include "datatype/encoding.h"
#include "datatype/signature.h"
#include "model.h"

namespace skein::test {
namespace {

using Bytes = std::vector<std::byte>;

/// Memory that holds exactly the bytes of some elements, so that a sanitizer sees any access beyond them.
struct Memory {
  Memory(const Model& model, std::int64_t count, RandomTypes& random)
      : places(model.bytes(count)),
        low(places.empty() ? 0 : *std::min_element(places.begin(), places.end())),
        bytes(places.empty() ? 0 : *std::max_element(places.begin(), places.end()) + 1 - low),
        origin(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(bytes.data()) - low)),
        buffer(model.type->buffer(origin, count)) {
    std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<std::byte>(random.between(0, 255)); });
  }

  Bytes packed() const {
    Bytes stream;
    for (const std::int64_t place : places) {
      stream.push_back(bytes[place - low]);
    }
    return stream;
  }

  /// Takes the data of a twin, and keeps its own gaps.
  Bytes with_data_of(const Memory& twin) const {
    Bytes result = bytes;
    for (const std::int64_t place : places) {
      result[place - low] = twin.bytes[place - low];
    }
    return result;
  }

  std::vector<std::int64_t> places;
  std::int64_t low;
  Bytes bytes;
  void* origin;
  Buffer buffer;
};

template <class Check>
void for_random_types(Check check) {
  for (unsigned seed = 0; seed < 3000 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTypes random(seed);
    const Model model = random.next(seed % 5);
    if (model.type->size() < 50'000 && model.type->true_extent() + std::abs(model.extent()) < 50'000) {
      check(model, random.between(0, model.type->size() < 100 && model.extent() < 200 ? 300 : 3), random);
    }
  }
}

/// Cuts a stream anywhere, and visits the pieces from the last to the first.
template <class Visit>
void in_pieces(std::int64_t size, RandomTypes& random, Visit visit) {
  const std::int64_t longest = std::int64_t{1} << random.between(2, 16);
  for (std::int64_t end = size; end > 0;) {
    const std::int64_t length = std::min(end, random.between(0, longest));
    end -= length;
    visit(end, length);
  }
}

TEST(RandomType, HasTheBoundsOfItsTypeMap) {
  for_random_types([](const Model& model, std::int64_t, RandomTypes& random) {
    const Memory one(model, 1, random);
    EXPECT_EQ(model.type->size(), one.places.size());
    EXPECT_EQ(model.type->lb(), model.lb());
    EXPECT_EQ(model.type->extent(), model.extent());
    EXPECT_EQ(model.type->true_lb(), one.low);
    EXPECT_EQ(model.type->true_extent(), one.bytes.size());
  });
}

TEST(RandomType, IsContiguousExactlyWhenItsBytesAreOneRun) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const Memory memory(model, count, random);
    const auto apart = [](std::int64_t a, std::int64_t b) { return b != a + 1; };
    const bool one_run = std::adjacent_find(memory.places.begin(), memory.places.end(), apart) == memory.places.end();
    EXPECT_EQ(memory.buffer.layout == nullptr, one_run);
  });
}

TEST(RandomType, PacksInPieces) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const Memory memory(model, count, random);
    Bytes stream(memory.buffer.size);
    in_pieces(stream.size(), random, [&](std::int64_t offset, std::int64_t length) {
      memory.buffer.read(offset, stream.data() + offset, length);
    });
    EXPECT_TRUE(stream == memory.packed());
  });
}

TEST(RandomType, UnpacksInPiecesAndLeavesGapsAlone) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const Memory from(model, count, random);
    const Memory to(model, count, random);
    const Bytes expected = to.with_data_of(from);
    const Bytes stream = from.packed();
    in_pieces(stream.size(), random, [&](std::int64_t offset, std::int64_t length) {
      to.buffer.write(offset, stream.data() + offset, length);
    });
    EXPECT_TRUE(to.bytes == expected);
  });
}

TEST(RandomType, CopiesToAnotherBuffer) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const Memory from(model, count, random);
    const Memory to(model, count, random);
    const Bytes expected = to.with_data_of(from);
    copy_stream(from.buffer, to.buffer, from.buffer.size);
    EXPECT_TRUE(to.bytes == expected);
  });
}

TEST(RandomType, IsWalkedInOrder) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const std::vector<std::int64_t> expected = model.bytes(count);
    std::vector<std::int64_t> places(expected.size());
    in_pieces(places.size(), random, [&](std::int64_t offset, std::int64_t length) {
      std::int64_t at = offset;
      cursor::for_each_run(nullptr, *model.type, offset, length, [&](cursor::Address start, auto size) {
        std::iota(places.begin() + at, places.begin() + at + size, static_cast<std::int64_t>(start));
        at += size;
      });
    });
    EXPECT_TRUE(places == expected);
  });
}

TEST(RandomType, IsRebuiltFromItsPortrait) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& /*random*/) {
    const Datatype::Portrait& portrait = model.type->portrait();
    const Layout layout = decode(portrait.layout).repeated(count, portrait.extent);
    std::vector<std::int64_t> places;
    auto note = [&](cursor::Address address, std::int64_t size) {
      places.resize(places.size() + size);
      std::iota(places.end() - size, places.end(), static_cast<std::int64_t>(address));
    };
    cursor::walk(layout, 0, 0, layout.size, note);
    EXPECT_EQ(places, model.bytes(count));
  });
}

TEST(RandomType, CountsItsBasicValues) {
  for_random_types([](const Model& model, std::int64_t, RandomTypes&) {
    Model two;
    two.add(model, 0, 2);
    std::erase_if(two.entries, [](const Entry& entry) { return entry.size == 0; });
    std::int64_t bytes = 0;
    std::int64_t values = 0;
    for (const Entry& entry : two.entries) {
      bytes += entry.size;
      ++values;
      ASSERT_EQ(signature::values_in(*model.type, bytes), values);
      ASSERT_EQ(signature::bytes_of(*model.type, values), bytes);
      ASSERT_EQ(signature::values_in(*model.type, bytes - 1).has_value(), entry.size == 1);
    }
  });
}

TEST(RandomType, ConvertsToBigEndianAndBack) {
  for_random_types([](const Model& model, std::int64_t count, RandomTypes& random) {
    const Memory from(model, count, random);
    Bytes expected = from.packed();
    auto number = expected.begin();
    for (std::int64_t i = 0; i < count; ++i) {
      for (const Entry& entry : model.entries) {
        for (std::int64_t part = 0; part < entry.size; part += entry.alignment) {
          std::reverse(number, number + entry.alignment);
          number += entry.alignment;
        }
      }
    }
    Bytes stream(count * model.type->external_size());
    signature::pack_external(from.origin, count, *model.type, stream.data());
    EXPECT_TRUE(stream == expected);

    const Memory to(model, count, random);
    expected = to.with_data_of(from);
    signature::unpack_external(stream.data(), to.origin, count, *model.type);
    EXPECT_TRUE(to.bytes == expected);
  });
}

}  // namespace
}  // namespace skein::test
