#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <headwater.hpp>

namespace headwater {
namespace {

TEST(Logger, HearsOfASubscriberThatIsRefusedAndIsReleased) {
  const auto warning = std::make_shared<std::promise<std::string>>();
  // A second warning makes it throw, which must do no harm.
  set_logger([warning](headwater_log_level level, std::string_view message) {
    if (level == HEADWATER_LOG_WARNING) warning->set_value(std::string(message));
  });
  Feed feed;
  const std::string endpoint(feed.serve("tcp://127.0.0.1:*", {{"max_subscribers", "1"}}));
  const Reader readers[] = {Reader::open(endpoint), Reader::open(endpoint)};
  std::future<std::string> heard = warning->get_future();
  ASSERT_EQ(heard.wait_for(std::chrono::minutes(1)), std::future_status::ready);
  EXPECT_THAT(heard.get(), testing::HasSubstr("refused a subscriber of " + endpoint));
  set_logger({});
  EXPECT_EQ(warning.use_count(), 1);
}

}  // namespace
}  // namespace headwater
