#include "datatype/buffer.h"

#include <algorithm>
#include <cstring>

#include "base/cpu.h"
#include "datatype/cursor.h"
#include "datatype/numbers.h"

namespace skein {
namespace {

using cursor::Address;
using cursor::Strided;

using Sixteen [[gnu::vector_size(16)]] = std::uint64_t;

constexpr std::size_t largest_fragment = 32768;

enum class Direction { pack, unpack };

/// Packs every other `Piece`. With the stride known, the compiler uses wide loads and shuffles.
template <class Piece>
void pack_alternate(const std::byte* __restrict from, std::byte* __restrict to, std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    store(to + i * sizeof(Piece), load<Piece>(from + 2 * i * sizeof(Piece)));
  }
}

/// Moves runs between a program's memory and consecutive bytes of a stream.
template <Direction direction>
class Mover {
 public:
  explicit Mover(const std::byte* stream) : stream_(reinterpret_cast<Address>(stream)) {}

  void operator()(Address memory, std::int64_t size) {
    copy_bytes(target(memory, stream_), source(memory, stream_), size);
    stream_ += size;
  }

  /// Moves records a field at a time, so that the width of a field is looked at once for a whole tile of them. The same
  /// order transposes interleaved units, such as the columns of a matrix, with one visit to each cache line.
  template <class Places>
  bool take_all(const Layout& unit, Places places, std::int64_t count) {
    if (!unit.node) {
      places.base += unit.offset;
      move_blocks(places, {stream_, unit.size}, count, unit.size);
    } else if (count >= fewest_records && (unit.runs() <= most_fields || interleaved(places))) {
      const std::int64_t tile = unit.runs() <= most_fields ? records_in_a_tile : columns_in_a_tile;
      for (std::int64_t done = 0; done < count; done += tile) {
        move_fields(unit, places.from(done), {stream_ + done * unit.size, unit.size}, std::min(tile, count - done));
      }
    } else {
      return false;
    }
    stream_ += count * unit.size;
    return true;
  }

 private:
  static constexpr std::int64_t most_fields = 16;
  static constexpr std::int64_t fewest_records = 4;
  static constexpr std::int64_t records_in_a_tile = 128;
  static constexpr std::int64_t columns_in_a_tile = 64;

  static bool interleaved(Strided places) { return places.stride > 0 && places.stride <= 16; }
  static bool interleaved(cursor::Indexed) { return false; }

  static std::byte* target(Address memory, Address stream) {
    return reinterpret_cast<std::byte*>(direction == Direction::pack ? stream : memory);
  }
  static std::byte* source(Address memory, Address stream) { return target(stream, memory); }
  static void move(Address memory, Address stream, std::size_t size) {
    std::memcpy(target(memory, stream), source(memory, stream), size);
  }

  template <class Places>
  static void move_fields(const Layout& unit, Places places, Strided stream, std::int64_t count) {
    auto move_field = [&](Address base, std::int64_t width) {
      places.base = base;
      move_blocks(places, stream, count, width);
      stream.base += width;
    };
    cursor::walk(unit, places.base, 0, unit.size, move_field);
  }

  template <class Piece, class Places>
  [[gnu::always_inline]] static void move_four(Places places, Strided stream, std::int64_t shift) {
    // Hides where the group starts. GCC would else reach the next group by four dependent additions.
    asm("" : "+r"(places.base), "+r"(stream.base));
    Piece pieces[4];
    for (int i = 0; i < 4; ++i) {
      pieces[i] = load<Piece>(source(places[i], stream[i]) + shift);
    }
    for (int i = 0; i < 4; ++i) {
      store(target(places[i], stream[i]) + shift, pieces[i]);
    }
  }

  /// Moves blocks of one `Piece`, or of two that overlap if `excess` is given. Taking four at a time doubles the speed
  /// of a plain loop, in which each address waits for the one before.
  template <class Piece, class Places, class... Excess>
  [[gnu::always_inline]] static void move_pieces(Places places, Strided stream, std::int64_t count, Excess... excess) {
    std::int64_t i = 0;
    for (; i + 4 <= count; i += 4) {
      move_four<Piece>(places.from(i), stream.from(i), 0);
      (move_four<Piece>(places.from(i), stream.from(i), excess), ...);
    }
    for (; i < count; ++i) {
      move(places[i], stream[i], sizeof(Piece));
      (move(places[i] + excess, stream[i] + excess, sizeof(Piece)), ...);
    }
  }

  /// Moves blocks that are at least one `Piece` wide, and less than two.
  template <class Piece, class Places>
  static void move_narrow(Places places, Strided stream, std::int64_t count, std::int64_t width) {
    if (stream.stride == sizeof(Piece)) {
      if constexpr (direction == Direction::pack && std::is_same_v<Places, Strided> && sizeof(Piece) <= 8) {
        if (places.stride == 2 * sizeof(Piece)) {
          return pack_alternate<Piece>(source(places.base, 0), target(0, stream.base), count);
        }
      }
      move_pieces<Piece>(places, {stream.base, sizeof(Piece)}, count);
    } else if (sizeof(Piece) == 1 || width == sizeof(Piece)) {
      move_pieces<Piece>(places, stream, count);
    } else {
      move_pieces<Piece>(places, stream, count, width - sizeof(Piece));
    }
  }

  template <class Places>
  static void move_blocks(Places places, Strided stream, std::int64_t count, std::int64_t width) {
    if (width > 128) {
      for (std::int64_t i = 0; i < count; ++i) {
        move(places[i], stream[i], width);
      }
    } else if (width >= 32) {
      for (std::int64_t i = 0; i < count; ++i) {
        const Address memory = places[i];
        for (std::int64_t at = 0; at < 96 && at < width - 32; at += 32) {
          move(memory + at, stream[i] + at, 32);
        }
        move(memory + width - 32, stream[i] + width - 32, 32);
      }
    } else if (width >= 16) {
      move_narrow<Sixteen>(places, stream, count, width);
    } else if (width >= 8) {
      move_narrow<std::uint64_t>(places, stream, count, width);
    } else if (width >= 4) {
      move_narrow<std::uint32_t>(places, stream, count, width);
    } else if (width >= 2) {
      move_narrow<std::uint16_t>(places, stream, count, width);
    } else {
      move_narrow<std::uint8_t>(places, stream, count, width);
    }
  }

  Address stream_;
};

}  // namespace

void Buffer::gather(std::byte* elements, const Datatype& type, std::size_t offset, std::byte* to, std::size_t length) {
  cursor::for_each_run(elements, type, offset, length, Mover<Direction::pack>(to));
}

void Buffer::scatter(std::byte* elements, const Datatype& type, std::size_t offset, const std::byte* from,
                     std::size_t length) {
  // A fragment is usually in the sender's cache. Narrow loads would wait for a few of its lines at a time.
  if (length <= largest_fragment) {
    for (std::size_t at = cpu::line; at < length; at += cpu::line) {
      __builtin_prefetch(from + at);
    }
  }
  cursor::for_each_run(elements, type, offset, length, Mover<Direction::unpack>(from));
}

void copy_between_layouts(const Buffer& from, const Buffer& to, std::size_t length) {
  alignas(64) std::byte staged[8192];
  for (std::size_t done = 0; done < length; done += sizeof staged) {
    const std::size_t piece = std::min(sizeof staged, length - done);
    from.read(done, staged, piece);
    to.write(done, staged, piece);
  }
}

}  // namespace skein
