// Follows a feed, and prints its inputs, results and expiries as they come.
//
//   subscriber ENDPOINT|JOURNAL

#include <algorithm>
#include <headwater.hpp>
#include <iostream>
#include <string>

namespace {

// Names are the producer's, so control characters are kept from the terminal.
void say(std::string line) {
  const auto is_unsafe = [](char letter) { return letter < ' ' || letter > '~'; };
  std::ranges::replace_if(line, is_unsafe, '?');
  std::cout << "    feed> " << line << '\n' << std::flush;
}

void say_rows(const std::string& what, const headwater::Rows& rows) {
  say(std::to_string(rows.size()) + " " + what + ": " + rows[0].id() +
      (rows.size() > 1 ? " ... " + rows[rows.size() - 1].id() : ""));
}

// Returns whether more will come.
bool print(const headwater::Event& event) {
  switch (event.kind()) {
    case HEADWATER_EVENT_INPUTS:
      say_rows("inputs", event.rows());
      break;
    case HEADWATER_EVENT_RESULT: {
      const headwater::ExplanationView why = event.explanation();
      say("result " + why.result().id() + ", caused by " + std::to_string(why.inputs().size()) +
          " inputs through " + std::to_string(why.steps().size()) + " steps");
      break;
    }
    case HEADWATER_EVENT_EXPIRED:
      say_rows("inputs expired", event.rows());
      break;
    case HEADWATER_EVENT_GAP:
      say(std::string("gap: ").append(headwater::view(event->message)));
      break;
    case HEADWATER_EVENT_END:
      say("end");
      return false;
    default:  // streams, watermarks, and kinds that later releases add
      break;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: subscriber ENDPOINT|JOURNAL\n";
    return 2;
  }
  auto reader = headwater::Reader::open(argv[1]);
  for (;;) {
    for (const headwater::Event event : reader.next()) {
      if (!print(event)) return 0;
    }
  }
} catch (const headwater::Error& error) {
  std::cerr << "subscriber: " << error.what() << '\n';
  return 1;
}
