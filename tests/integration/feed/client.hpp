#pragma once

#include <gtest/gtest.h>
#include <headwater.h>

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "runtime/base/error.hpp"
#include "tests/integration/feed/story.hpp"

// The feed and reader halves of the C ABI, for tests. Errors are thrown as hw::Error.
namespace hw::test {

using Settings = std::vector<std::pair<std::string, std::string>>;

// Long enough that only a hang reaches it.
inline constexpr Duration kPatience = 60 * kSecond;

void check(headwater_error* error);

template <class Call>
testing::AssertionResult fails_with(Code code, std::string_view words, Call&& call) {
  try {
    call();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "code " << int(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "no error";
}

int from_environment(const char* name, int otherwise);
bool eventually(const std::function<bool()>& condition);

class Folder {
 public:
  Folder();
  ~Folder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view bytes);

class TestFeed {
 public:
  TestFeed();

  // The first two return the endpoint, and the third its notice.
  std::string serve(const Settings& settings = {}, const std::string& at = "tcp://127.0.0.1:*");
  std::string publish(const Settings& settings = {}, const std::string& at = "tcp://127.0.0.1:*");
  std::string journal(const std::string& directory, const Settings& settings = {});
  void replay(const std::string& directory);

  GraphListener& listener();
  bool wait_for(std::size_t subscribers, Duration timeout = kPatience);
  bool drain(Duration timeout = kPatience);
  headwater_feed* get() { return feed_.get(); }

 private:
  std::unique_ptr<headwater_feed, void (*)(headwater_feed*)> feed_;
  std::shared_ptr<GraphListener> listener_;
};

// Reads events into lines as a Story writes them, and fails the test if they break the feed's
// rules.
class Transcript {
 public:
  static Transcript open(const std::string& address, const Settings& settings = {});
  static Transcript attach(TestFeed& feed, const Settings& settings = {});
  static Transcript detached();

  void put(std::string_view frame);
  // Returns whether any events came.
  bool read(Duration timeout = kPatience);
  const Lines& read_available();
  void read_through(std::string_view start);  // of a line
  const Lines& read_to_end();
  // Its bytes are empty after a timeout.
  headwater_frame next_frame(Duration timeout = kPatience);
  std::vector<std::string> frames_to_end();

  headwater_reader* get() { return reader_.get(); }

  Lines lines;
  Lines gaps;  // their messages
  std::uint64_t missed = 0;
  std::string run;
  std::string predecessor;

 private:
  explicit Transcript(headwater_reader* reader) : reader_(reader, headwater_reader_free) {}
  void note(const headwater_event& event);

  std::unique_ptr<headwater_reader, void (*)(headwater_reader*)> reader_;
  std::set<std::string> live_;
};

Lines starting_with(const Lines& lines, std::string_view word);
// Whether all that follows the last snapshot in `lines`, and what restates it, ends `whole`.
testing::AssertionResult rejoins(const Lines& lines, const Lines& whole);

}  // namespace hw::test
