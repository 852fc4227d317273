#include "dpm/spawn.h"

#include <gtest/gtest.h>

namespace skein::dpm {
namespace {

TEST(Soft, GivesTheLargestNumberThatCountingFinds) {
  for (int first = -2; first < 9; ++first) {
    for (int last = -2; last < 9; ++last) {
      for (const int step : {-3, -2, -1, 1, 2, 3}) {
        int largest = 0;
        for (int number = first; step > 0 ? number <= last : number >= last; number += step) {
          largest = number <= 6 ? std::max(largest, number) : largest;
        }
        EXPECT_EQ(largest_allowed(text("0, {}:{}:{}", first, last, step), 6), largest);
      }
    }
  }
  EXPECT_EQ(largest_allowed("1,2:4,9", 8), 4);
}

TEST(Soft, RefusesWhatIsNoListOrAllowsNothing) {
  for (const char* list : {"", "a", "1:2:0", "1:2:3:4", "1,,2", "7:9"}) {
    EXPECT_THROW(largest_allowed(list, 6), Error) << list;
  }
}

TEST(Jobs, KeepTheirNumbersWhileHeldAndNeverShareThem) {
  Jobs jobs(1, 4);
  const Jobs::Hold held = jobs.hold(2, 3);
  for (int other = 0; other < 1000; ++other) {
    EXPECT_EQ(jobs.hold(10 + other, 2)->first_process, 7 + 2 * other);
  }
  EXPECT_EQ(jobs.hold(1, 4)->first_process, 0);
  EXPECT_EQ(jobs.hold(2, 3)->first_process, 4);
  EXPECT_EQ(jobs.hold(1009, 2)->first_process, 2005);
}

}  // namespace
}  // namespace skein::dpm
