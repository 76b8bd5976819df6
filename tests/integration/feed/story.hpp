#pragma once

#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "runtime/provenance/model/listener.hpp"

namespace hw::test {

using Lines = std::vector<std::string>;

std::string text_of(const Value& value);

// A seeded producer with every type, NULLs, partitions, a lookup table and steps. It writes down,
// without the code under test, the lines that a Transcript of its feed must have.
class Story {
 public:
  explicit Story(GraphListener& listener, unsigned seed = 1);

  // Some inputs, a result, some expiries and a watermark, in one flush. The first input and the
  // result get text of `long_text` bytes.
  void chapter(std::size_t inputs = 5, std::size_t long_text = 0);
  void chapters(int count, std::size_t inputs = 5);
  void finish();

  const Lines& lines() const { return lines_; }
  std::string snapshot_line() const;

 private:
  void announce(const Stream& table, std::uint32_t partition, std::size_t count, std::size_t text);
  void result(std::size_t long_text);
  void expire(const std::vector<InputId>& ids);
  std::vector<Value> make_row(const Stream& stream, std::size_t long_text, std::string& text);
  std::string id_text(const InputId& id) const;

  GraphListener& listener_;
  std::mt19937_64 random_;
  std::vector<Stream> streams_;
  std::map<InputId, std::string> live_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> next_numbers_;
  std::uint64_t results_ = 0;
  Time time_ = -3 * kSecond;
  Lines lines_;
};

}  // namespace hw::test
