#include "datatype/encoding.h"

#include <unordered_map>

#include "base/bytes.h"

namespace skein {
namespace {

using Node = Layout::Node;

/// Nodes are numbered from one, in the order in which they are first met, and spelt out there.
struct Encoder {
  void put(const Layout& layout) {
    const Node* node = layout.node.get();
    const auto [entry, first] = numbers.try_emplace(node, numbers.size());
    out.put(layout.offset).put(layout.size).put(entry->second);
    if (first) {
      out.put(node->form).put(node->runs).put(node->count).put(node->stride).put_all(node->places).put_all(node->ends);
      put(node->unit);
      for (const Layout& part : node->parts) {
        put(part);
      }
    }
  }

  ByteWriter out;
  std::unordered_map<const Node*, std::size_t> numbers = {{nullptr, 0}};
};

struct Decoder {
  Layout take() {
    Layout layout{in.take<std::int64_t>(), in.take<std::int64_t>()};
    const auto number = in.take<std::size_t>();
    if (number == nodes.size()) {
      Node& node = *nodes.emplace_back(make<Node>());
      in.take(node.form).take(node.runs).take(node.count).take(node.stride).take_all(node.places).take_all(node.ends);
      node.unit = take();
      while (node.parts.size() < node.ends.size()) {
        node.parts.push_back(take());
      }
    }
    layout.node = nodes.at(number).get();
    return layout;
  }

  ByteReader in;
  std::vector<Ref<Node>> nodes = {nullptr};
};

}  // namespace

std::string encode(const Layout& layout) {
  Encoder encoder;
  encoder.put(layout);
  return std::move(encoder.out.bytes);
}

Layout decode(std::string_view bytes) {
  return Decoder{ByteReader{bytes}}.take();
}

}  // namespace skein
