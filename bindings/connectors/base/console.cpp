#include "bindings/connectors/base/console.hpp"

#include <unistd.h>

#include <atomic>
#include <string>

#include "bindings/connectors/base/stall.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

std::atomic<bool> status_shown = false;  // bus clients speak from their own threads

thread_local bool is_silent = false;
thread_local bool has_spoken = false;

void put(std::string_view text) { write_unless_stalled(STDERR_FILENO, text); }

}  // namespace

Silence::Silence() {
  is_silent = true;
  has_spoken = false;
}

Silence::~Silence() { is_silent = false; }

bool Silence::was_broken() const { return has_spoken; }

void say(std::string_view message) {
  has_spoken = true;
  if (is_silent) return;
  clear_status();
  std::string line = "headwater: ";
  append_printable(line, message, "\n\t");
  put(line += '\n');
}

void say_verbatim(std::string line) {
  clear_status();
  put(line += '\n');
}

void show_status(std::string_view line) {
  static const bool kTerminal = ::isatty(STDERR_FILENO) != 0;
  if (!kTerminal) return;
  put(std::string("\r").append(line).append("\x1b[K"));
  status_shown = true;
}

void clear_status() {
  if (status_shown) put("\r\x1b[K");
  status_shown = false;
}

}  // namespace hw::connectors
