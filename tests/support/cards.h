#pragma once

#include <gtest/gtest.h>

#include <map>

#include "transport/members.h"

namespace support {

/// Stands in for the launcher, for members that are all made on one thread before any of them sends.
class Cards {
 public:
  static constexpr std::uint64_t secret = 0x8badf00d'5eed1e55;

  skein::transport::Members members(std::span<const skein::Place> places, int own) {
    return {.own = own,
            .places = places,
            .secret = secret,
            .interface = "127.0.0.1",
            .publish = [this, own](std::string_view card) { EXPECT_TRUE(cards_.emplace(own, card).second); },
            .lookup = [this](int member) { return cards_.at(member); }};
  }

  const std::string& of(int member) const { return cards_.at(member); }

 private:
  std::map<int, std::string> cards_;
};

}  // namespace support
