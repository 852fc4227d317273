#include "io/representation.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "coll/data.h"
#include "datatype/checked.h"
#include "datatype/signature.h"

namespace skein::io {
namespace {

void write_external(void* address, const Datatype& type, std::int64_t first, std::int64_t count, std::byte* stored) {
  signature::pack_external(coll::displaced(address, first / type.values() * type.extent()), count / type.values(), type,
                           stored);
}

void read_external(void* address, const Datatype& type, std::int64_t first, std::int64_t count, std::byte* stored) {
  const std::int64_t elements = (count + type.values() - 1) / type.values();
  address = coll::displaced(address, first / type.values() * type.extent());
  // Elements are converted whole, so what the file did not have of the last one is put back.
  const Buffer all = type.buffer(address, elements);
  std::vector<std::byte> rest(all.size - signature::bytes_of(type, count));
  all.read(all.size - rest.size(), rest.data(), rest.size());
  signature::unpack_external(stored, address, elements, type);
  all.write(all.size - rest.size(), rest.data(), rest.size());
}

struct Known {
  static Known& instance() {
    static auto* known = new Known;  // Files may still be used while the process exits.
    return *known;
  }

  const Representation* find(std::string_view name) const {
    const auto found = std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == name; });
    return found != all.end() ? &*found : nullptr;
  }

  std::mutex mutex;
  std::list<Representation> all = {
      {"native"}, {"internal"}, {"external32", &Datatype::external_size, read_external, write_external}};
};

}  // namespace

std::int64_t Representation::size_of(const Datatype& type) const {
  if (!extent || type.size() == 0) {
    return type.size();
  }
  std::int64_t size = type.members().empty() ? extent(type) : 0;
  for (const auto& [member, count] : type.members()) {
    size = checked::sum(size, checked::product(count, size_of(*member)));
  }
  return size;
}

std::int64_t Representation::values_in(const Datatype& type, std::int64_t bytes) const {
  if (bytes == 0) {
    return 0;
  }
  const std::int64_t size = size_of(type);
  std::int64_t values = bytes / size * type.values();
  bytes %= size;
  for (const auto& [member, count] : type.members()) {
    const std::int64_t part = std::min(bytes, count * size_of(*member));
    values += values_in(*member, part);
    bytes -= part;
  }
  return values;
}

const Representation& Representation::named(std::string_view name) {
  const std::lock_guard locked(Known::instance().mutex);
  const Representation* found = Known::instance().find(name);
  if (found == nullptr) {
    fail(Errc::unsupported_datarep, R"(datarep is "{}", but must be "native", "internal", "external32" or registered)",
         name);
  }
  return *found;
}

void Representation::add(Representation representation) {
  const std::lock_guard locked(Known::instance().mutex);
  if (Known::instance().find(representation.name) != nullptr) {
    fail(Errc::dup_datarep, "there is a representation \"{}\" already", representation.name);
  }
  Known::instance().all.push_back(std::move(representation));
}

}  // namespace skein::io
