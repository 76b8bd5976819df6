#include "bindings/cli/metrics/health.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace hw::cli {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr Sample::Clock::time_point kThen(1h);

TEST(Health, FailsOnceAnyWorkerIsLongOverdue) {
  Sample sample{.activity = "running", .due = kThen + 1min};
  sample.add({.activity = "running", .due = kThen});
  EXPECT_TRUE(health_of(sample, kThen + 29s).is_healthy);
  EXPECT_FALSE(health_of(sample, kThen + 30s).is_healthy);
  EXPECT_THAT(health_of(sample, kThen + 45s).reason, HasSubstr("stalled for 45 s"));
}

TEST(Health, AllowsAnyWaitForSubscribers) {
  Sample sample{.activity = "waiting for subscribers", .due = Sample::Clock::time_point::max()};
  sample.add({.activity = "running", .due = kThen});
  EXPECT_TRUE(health_of(sample, kThen + 24h).is_healthy);
}

TEST(Health, FailsWhenAJobFallsSilent) {
  const Sample sample{.activity = "running", .due = kThen + 1min, .job_heard = kThen};
  EXPECT_TRUE(health_of(sample, kThen + 29s).is_healthy);
  EXPECT_FALSE(health_of(sample, kThen + 30s).is_healthy);
}

}  // namespace
}  // namespace hw::cli
