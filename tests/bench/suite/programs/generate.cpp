// generate SHAPE KEYS LENGTH SEED: prints a simulated stream as CSV.

#include <array>
#include <ctime>

#include "tests/bench/suite/programs/simulation.hpp"

namespace hw::bench {
namespace {

class IsoTimes {
 public:
  std::string_view operator()(std::time_t time) {
    if (time != last_) {
      std::tm parts{};
      size_ = std::strftime(text_.data(), text_.size(), "%FT%TZ", gmtime_r(&time, &parts));
      last_ = time;
    }
    return {text_.data(), size_};
  }

 private:
  std::time_t last_ = -1;
  std::array<char, 32> text_{};
  std::size_t size_ = 0;
};

void generate(Arguments recipe) {
  const Simulation simulation = simulate(recipe);
  const std::vector<Field>& fields = simulation.fields;
  Printer out;
  for (const Field& field : fields) {
    if (&field != &fields.front()) out.put(',');
    out.put(field.name);
  }
  out.end_line();

  IsoTimes iso;
  simulation.play([&](std::span<const std::int64_t> row) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (at > 0) out.put(',');
      if (fields[at].spelling == Spelling::name) out.put(kNamePrefix);
      if (fields[at].spelling == Spelling::iso_time) {
        out.put(iso(row[at]));
      } else if (row[at] != kNull) {
        out.put_number(row[at]);
      }
    }
    out.end_line();
  });
}

}  // namespace
}  // namespace hw::bench

int main(int argc, char** argv) { return hw::bench::run_program(argc, argv, hw::bench::generate); }
