#pragma once

#include <headwater.hpp>
#include <set>
#include <string>

// What the library gives, as text. To show it is to read every byte of it, and to check what
// headwater.h promises of it.
namespace hw::fuzz {

void require_utf8(std::string_view text);

std::string show(const headwater_value& value);
std::string show(headwater::Row row);
std::string show(const headwater_explanation& explanation);

// Reads a feed, in which no result may come before its inputs.
class Audience {
 public:
  explicit Audience(headwater::Reader reader) : reader_(std::move(reader)) {}

  headwater::Reader& reader() { return reader_; }
  // Reads all that has come, past any errors, and gives the code of the last or 0.
  headwater_code listen();

 private:
  void hear(headwater::Event event);

  headwater::Reader reader_;
  std::set<std::string> announced_;
};

}  // namespace hw::fuzz
