#include "tests/integration/feed/client.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "capi/src/feed/claim.hpp"
#include "forward/system/system.hpp"

namespace hw::test {
namespace {

headwater_text to_c(std::string_view text) { return {text.data(), text.size()}; }
std::string string_of(headwater_text text) { return {text.data, text.size}; }

auto options_of(const Settings& settings) {
  headwater_options* made = nullptr;
  check(headwater_options_new(&made));
  std::unique_ptr<headwater_options, void (*)(headwater_options*)> options(made,
                                                                           headwater_options_free);
  for (const auto& [name, value] : settings) {
    check(headwater_options_set_text(made, to_c(name), to_c(value)));
  }
  return options;
}

std::string add_outlet(decltype(headwater_feed_serve) add, headwater_feed* feed,
                       const std::string& at, const Settings& settings) {
  headwater_text answer;
  check(add(feed, to_c(at), options_of(settings).get(), &answer));
  return string_of(answer);
}

std::string id_text(const headwater_id& id) {
  const std::string partition = id.partition == 0 ? "" : fmt::format(".{}", id.partition);
  return fmt::format("{}{}:{}", string_of(id.stream->name), partition, id.number);
}

std::string row_text(const headwater_row& row) {
  std::string text = id_text(row.id);
  text += row.time == HEADWATER_NO_TIME ? "@none" : fmt::format("@{}", row.time);
  for (const auto& cell : std::span(row.values, row.id.stream->column_count)) {
    text +=
        " " + text_of({Type(cell.type), cell.integer, cell.real, {cell.text.data, cell.text.size}});
  }
  return text;
}

std::string derived_text(const headwater_row& row) {
  std::string text = row_text(row) + " <-";
  for (const auto* parent : std::span(row.parents, row.parent_count)) {
    text += " " + id_text(parent->id);
  }
  return text;
}

}  // namespace

void check(headwater_error* error) {
  if (error == nullptr) return;
  const auto code = Code(headwater_error_code(error));
  const std::string message = string_of(headwater_error_message(error));
  headwater_error_free(error);
  throw Error(code, message);
}

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

bool eventually(const std::function<bool()>& condition) {
  for (const Deadline end = deadline_after(kPatience); Clock::now() < end;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return false;
}

Folder::Folder() : path_(testing::TempDir() + "headwater-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail(Code::io, "cannot make {}", path_);
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

std::string read_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail(Code::io, "cannot read {}", path);
  return (std::ostringstream() << file.rdbuf()).str();
}

void write_file(const std::string& path, std::string_view bytes) {
  std::filesystem::remove(path);  // some file systems sync a file that is truncated
  std::ofstream(path) << bytes;
}

TestFeed::TestFeed() : feed_(nullptr, headwater_feed_free) {
  headwater_feed* feed = nullptr;
  check(headwater_feed_new(nullptr, &feed));
  feed_.reset(feed);
}

std::string TestFeed::serve(const Settings& settings, const std::string& at) {
  return add_outlet(headwater_feed_serve, get(), at, settings);
}

std::string TestFeed::publish(const Settings& settings, const std::string& at) {
  return add_outlet(headwater_feed_publish, get(), at, settings);
}

std::string TestFeed::journal(const std::string& directory, const Settings& settings) {
  return add_outlet(headwater_feed_journal, get(), directory, settings);
}

void TestFeed::replay(const std::string& directory) {
  check(headwater_feed_replay(get(), to_c(directory), nullptr));
}

GraphListener& TestFeed::listener() {
  if (!listener_) listener_ = capi::claim_feed(*feed_);
  return *listener_;
}

bool TestFeed::wait_for(std::size_t subscribers, Duration timeout) {
  std::uint8_t reached = 0;
  check(headwater_feed_wait_for_subscribers(get(), subscribers, timeout, &reached));
  return reached != 0;
}

bool TestFeed::drain(Duration timeout) {
  std::uint8_t reached = 0;
  check(headwater_feed_drain(get(), timeout, &reached));
  return reached != 0;
}

Transcript Transcript::open(const std::string& address, const Settings& settings) {
  headwater_reader* reader = nullptr;
  check(headwater_reader_open(to_c(address), options_of(settings).get(), &reader));
  return Transcript(reader);
}

Transcript Transcript::attach(TestFeed& feed, const Settings& settings) {
  headwater_reader* reader = nullptr;
  check(headwater_reader_attach(feed.get(), options_of(settings).get(), &reader));
  return Transcript(reader);
}

Transcript Transcript::detached() {
  headwater_reader* reader = nullptr;
  check(headwater_reader_new(nullptr, &reader));
  return Transcript(reader);
}

void Transcript::put(std::string_view frame) {
  check(headwater_reader_put_frame(get(), to_c(frame)));
}

bool Transcript::read(Duration timeout) {
  const headwater_event* events = nullptr;
  std::size_t count = 0;
  check(headwater_reader_next(get(), timeout, &events, &count));
  for (const headwater_event& event : std::span(events, count)) note(event);
  return count > 0;
}

const Lines& Transcript::read_available() {
  while (read(0)) {
  }
  return lines;
}

void Transcript::read_through(std::string_view start) {
  while (starting_with(lines, start).empty()) {
    if (!read()) fail(Code::internal, "no {} came, after {} lines", start, lines.size());
  }
}

const Lines& Transcript::read_to_end() {
  while (lines.empty() || lines.back() != "end") {
    if (!read()) fail(Code::internal, "no end came, after {} lines", lines.size());
  }
  return lines;
}

headwater_frame Transcript::next_frame(Duration timeout) {
  headwater_frame frame;
  check(headwater_reader_next_frame(get(), timeout, &frame));
  return frame;
}

std::vector<std::string> Transcript::frames_to_end() {
  std::vector<std::string> frames;
  for (headwater_frame frame{}; frame.is_end == 0;) {
    frame = next_frame();
    if (frame.bytes.size == 0) fail(Code::internal, "no end came");
    frames.push_back(string_of(frame.bytes));
  }
  return frames;
}

void Transcript::note(const headwater_event& event) {
  run = string_of(event.run);
  const std::span rows(event.rows, event.row_count);
  switch (event.kind) {
    case HEADWATER_EVENT_STREAM:
      return lines.push_back("stream " + string_of(event.stream->name));
    case HEADWATER_EVENT_INPUTS:
      for (const auto& row : rows) {
        live_.insert(id_text(row.id));
        lines.push_back("input " + row_text(row));
      }
      return;
    case HEADWATER_EVENT_EXPIRED:
      for (const auto& row : rows) {
        EXPECT_EQ(live_.erase(id_text(row.id)), 1U) << id_text(row.id);
        lines.push_back("expired " + row_text(row));
      }
      return;
    case HEADWATER_EVENT_SNAPSHOT:
      live_.clear();
      lines.emplace_back("snapshot");
      for (const auto& row : rows) {
        live_.insert(id_text(row.id));
        lines.back() += " | " + row_text(row);
      }
      return;
    case HEADWATER_EVENT_RESULT: {
      const headwater_explanation& why = *event.explanation;
      lines.push_back("result " + derived_text(*why.result));
      for (const auto& step : std::span(why.steps, why.step_count)) {
        lines.back() += " | " + derived_text(step);
      }
      for (const auto& input : std::span(why.inputs, why.input_count)) {
        EXPECT_TRUE(live_.contains(id_text(input.id))) << id_text(input.id);
        lines.back() += " | " + row_text(input);
      }
      return;
    }
    case HEADWATER_EVENT_WATERMARK:
      return lines.push_back(fmt::format("watermark {}", event.time));
    case HEADWATER_EVENT_REJECTED:
      return lines.push_back(fmt::format("rejected {} {} {}", string_of(event.stream->name),
                                         event.reason, event.count));
    case HEADWATER_EVENT_GAP:
      gaps.push_back(string_of(event.message));
      missed += event.count;
      lines.emplace_back("gap");
      return;
    case HEADWATER_EVENT_PREDECESSOR:
      predecessor = string_of(event.predecessor);
      return;
    default:
      EXPECT_EQ(event.kind, HEADWATER_EVENT_END);
      lines.emplace_back("end");
  }
}

Lines starting_with(const Lines& lines, std::string_view word) {
  Lines some;
  std::ranges::copy_if(lines, std::back_inserter(some),
                       [&](const std::string& line) { return line.starts_with(word); });
  return some;
}

testing::AssertionResult rejoins(const Lines& lines, const Lines& whole) {
  auto rest = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
                return line.starts_with("snapshot");
              }).base();
  if (rest == lines.begin()) return testing::AssertionFailure() << "there is no snapshot";
  while (rest->starts_with("rejected") || rest->starts_with("watermark")) ++rest;
  if (std::equal(rest, lines.end(), whole.end() - std::min(lines.end() - rest, std::ssize(whole)),
                 whole.end())) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the lines from `" << *rest << "` differ";
}

}  // namespace hw::test
