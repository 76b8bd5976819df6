// What is said to the person at the terminal. All of it goes to standard error.

#pragma once

#include <string>
#include <string_view>

namespace hw::connectors {

// Prints "headwater: message", with control characters other than line breaks escaped.
void say(std::string_view message);
// Prints a line for programs, as it is.
void say_verbatim(std::string line);

// While it lives, what this thread says is not printed.
class Silence {
 public:
  Silence();
  Silence(const Silence&) = delete;
  ~Silence();
  // Whether anything would have been.
  bool was_broken() const;
};

// Draws a line that the next one replaces. Does nothing unless standard error is a terminal.
void show_status(std::string_view line);
void clear_status();

}  // namespace hw::connectors
